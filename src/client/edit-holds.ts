import { hasCode } from '../core/errors.ts'
import type { EditInput } from '../runtime/inputs.ts'
import { Backoff, sleep } from './backoff.ts'
import { isTransient } from './errors.ts'
import { type Http, sessionPath } from './http.ts'

/** The server lets a hold lapse after 90 s. */
const RENEW_MS = 15_000

/**
 * Keeps messages from being delivered while they are edited. The requests about one message go one at a time, since a
 * renewal that passed the edit would hold the message anew, with nobody left to let it go.
 */
export class EditHolds {
  readonly #http: Http
  readonly #renewing = new Map<string, AbortController>()
  readonly #latest = new Map<string, Promise<unknown>>()

  constructor(http: Http) {
    this.#http = http
  }

  /** Gives a function that stops renewing the hold. */
  take(sessionId: string, messageId: string): () => void {
    const path = sessionPath(sessionId, 'messages', messageId)
    const renewing = new AbortController()
    this.#renewing.get(path)?.abort()
    this.#renewing.set(path, renewing)
    void this.#renew(path, renewing.signal).then(() => {
      if (this.#renewing.get(path) === renewing) this.#renewing.delete(path)
    })
    return () => renewing.abort()
  }

  /** If the edit is refused, the hold goes on. */
  save(sessionId: string, messageId: string, input: EditInput): Promise<void> {
    const path = sessionPath(sessionId, 'messages', messageId)
    const renewing = this.#renewing.get(path)
    return this.#inTurn(path, async () => {
      await this.#http.json('PATCH', path, input)
      renewing?.abort()
    })
  }

  /** A message that has gone meanwhile has no hold to end, so that is no error. */
  cancel(sessionId: string, messageId: string): Promise<void> {
    const path = sessionPath(sessionId, 'messages', messageId)
    this.#renewing.get(path)?.abort()
    return this.#inTurn(path, () => this.#report(path, false)).catch((error: unknown) => {
      if (!hasCode(error, 'wrong_state')) throw error
    })
  }

  async #renew(path: string, signal: AbortSignal): Promise<void> {
    const backoff = new Backoff()
    while (!signal.aborted) {
      try {
        await this.#inTurn(path, async () => (signal.aborted ? undefined : this.#report(path, true)))
        backoff.reset()
        await sleep(RENEW_MS, signal)
      } catch (error) {
        // The view shows what became of the message, and saving the edit says so too.
        if (!isTransient(error) && !hasCode(error, 'store_failed')) return
        await backoff.wait(signal)
      }
    }
  }

  async #report(path: string, active: boolean): Promise<void> {
    await this.#http.json('POST', `${path}/editing`, { active })
  }

  #inTurn(path: string, request: () => Promise<void>): Promise<void> {
    const answer = Promise.resolve(this.#latest.get(path)).then(request)
    const latest: Promise<unknown> = answer
      .catch(() => {})
      .then(() => this.#latest.get(path) === latest && this.#latest.delete(path))
    this.#latest.set(path, latest)
    return answer
  }
}
