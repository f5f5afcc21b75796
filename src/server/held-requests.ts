import { createHash } from 'node:crypto'
import type { Clock } from '../runtime/clock.ts'
import { isOutage } from '../runtime/sessions/unstored-stops.ts'

const RETRY_MS = 250
const SENDERS_REMEMBERED = 10_000
const HELD_PER_SENDER = 32
/** For all senders together that this server has not let in before, who may be anybody. */
const HELD_FOR_STRANGERS = 1000

const senderOf = ({ headers }: Request): string =>
  createHash('sha256')
    .update(headers.get('authorization') ?? headers.get('cookie') ?? '')
    .digest('base64')

/**
 * Requests that call something off, and whose sender cannot be checked because the store cannot be read. Each is tried
 * again, check and all, until it can be. So a stop holds, and still nothing is done for a token that was revoked.
 */
export class HeldRequests {
  readonly #clock: Clock
  readonly #known = new Set<string>()
  readonly #held = new Set<{ account: string; attempt(): Promise<unknown> }>()
  #isRetrying = false

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Notes a sender who was let in, so that strangers cannot take up their room. */
  remember(request: Request): void {
    const sender = senderOf(request)
    this.#known.delete(sender)
    const [oldest = ''] = this.#known.add(sender)
    if (this.#known.size > SENDERS_REMEMBERED) this.#known.delete(oldest)
  }

  /** False if there is no room for it. */
  hold(request: Request, attempt: () => Promise<unknown>): boolean {
    const sender = senderOf(request)
    const [account, most] = this.#known.has(sender) ? [sender, HELD_PER_SENDER] : ['', HELD_FOR_STRANGERS]
    if ([...this.#held].filter((each) => each.account === account).length >= most) return false
    this.#held.add({ account, attempt })
    this.#retrySoon()
    return true
  }

  #retrySoon(): void {
    if (this.#isRetrying || this.#held.size === 0) return
    this.#isRetrying = true
    this.#clock.after(RETRY_MS, () => void this.#retry(), { background: true })
  }

  async #retry(): Promise<void> {
    const attempts = [...this.#held].map(async (request) => {
      const isOver = await request.attempt().then(
        () => true,
        (error: unknown) => !isOutage(error),
      )
      if (isOver) this.#held.delete(request)
    })
    await Promise.all(attempts)
    this.#isRetrying = false
    this.#retrySoon()
  }
}
