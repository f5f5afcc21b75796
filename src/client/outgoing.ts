import type { MessageInput } from '../runtime/inputs.ts'
import type { Receipt } from '../runtime/messages/checking.ts'
import { Backoff } from './backoff.ts'
import { EditHolds } from './edit-holds.ts'
import { isTransient } from './errors.ts'
import { type Http, sessionPath } from './http.ts'
import { TypingReporter } from './typist.ts'

/** `crypto.randomUUID` is missing from pages served over plain HTTP. */
export function newId(): string {
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, '0')).join('')
}

/** Sends each session's messages in order. One that gets no answer goes again under its id, so it counts once. */
export class OutgoingMessages {
  readonly editHolds: EditHolds
  readonly #http: Http
  readonly #resendForMs: number
  readonly #lines = new Map<string, Promise<unknown>>()
  readonly #unsent = new Set<{ sessionId: string; id: string }>()
  readonly #typists = new Map<string, TypingReporter>()

  constructor(http: Http, resendForMs: number) {
    this.editHolds = new EditHolds(http)
    this.#http = http
    this.#resendForMs = resendForMs
  }

  /** If `goesFirst` comes true, the message waits for none of the earlier ones. Later ones wait for all. */
  send(sessionId: string, message: MessageInput, signal?: AbortSignal, goesFirst?: Promise<boolean>): Promise<Receipt> {
    const body = { ...message, id: message.id ?? newId() }
    const untilMs = Date.now() + this.#resendForMs
    const earlier = this.#lines.get(sessionId)
    const receipt = Promise.resolve(goesFirst)
      .then((isFirst) => (isFirst ? undefined : earlier))
      .then(() => this.#post(sessionId, body, untilMs, signal))
    // A note leaves the typing signal as it is, and a relayed message is somebody else's.
    if (!message.internal && message.author === undefined)
      void this.#typists.get(sessionId)?.whileSending(receipt, Boolean(message.attachments?.length))
    const unsent = { sessionId, id: body.id }
    this.#unsent.add(unsent)
    const line: Promise<unknown> = receipt
      .catch(() => {})
      .then(() => this.#unsent.delete(unsent))
      .then(() => earlier)
      .then(() => this.#lines.get(sessionId) === line && this.#lines.delete(sessionId))
    this.#lines.set(sessionId, line)
    return receipt
  }

  /** A session has one from the first keystroke on, so a client that reports no typing sends no signal. */
  typistOf(sessionId: string): TypingReporter {
    const signal = (): Promise<unknown> => this.#http.json('POST', sessionPath(sessionId, 'typing'), { active: true })
    const typist = this.#typists.get(sessionId) ?? new TypingReporter(signal)
    this.#typists.set(sessionId, typist)
    return typist
  }

  unsentIds(sessionId: string): string[] {
    return [...this.#unsent].filter((message) => message.sessionId === sessionId).map(({ id }) => id)
  }

  async #post(sessionId: string, message: MessageInput, untilMs: number, signal?: AbortSignal): Promise<Receipt> {
    const backoff = new Backoff()
    for (;;) {
      signal?.throwIfAborted()
      try {
        return await this.#http.json<Receipt>('POST', sessionPath(sessionId, 'messages'), message, signal)
      } catch (error) {
        if (!isTransient(error) || Date.now() >= untilMs) throw error
      }
      await backoff.wait(signal)
    }
  }
}
