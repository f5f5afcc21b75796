import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import { may } from '../core/people/rights.ts'
import { MINUTE_MS } from '../core/time.ts'
import type { Clock } from '../runtime/clock.ts'
import { Slots } from '../runtime/limits/slots.ts'
import type { SizeCheck } from './body.ts'
import type { Credential } from './credentials.ts'

/** How many requests of the largest size may be in memory at once. */
const LARGEST_REQUESTS_AT_ONCE = 16
/** A body up to this size always has room, so that slow uploads cannot shut out plain messages. */
const SMALL_BODY_BYTES = 16 * 1024

/** Of those, how many one participant can take up. */
const LARGEST_REQUESTS_PER_CALLER = 2
/** How many answers one participant can have in the making, or unread. As many as a browser asks for at once. */
const READS_PER_CALLER = 6

/** What one participant or asker has under way. */
interface Share {
  requests: number
  bytes: number
  reads: Slots
}

export type Admitted<Value> = (checkSize: SizeCheck, hold: SizeCheck) => Promise<Value>

const busy = (): never => refuse('overloaded', 'The server is busy, and has not accepted this. Try again in a moment.')

/** Whose allowance of requests and streams a caller draws on. Operators have no such limits. */
export const rateKeyOf = ({ actor, session }: Credential): string | undefined =>
  may(actor, 'unmetered') ? undefined : `${actor.role}\n${session?.salt}\n${actor.id}`

/** Keeps the server from growing under load: what it cannot take now gets 429. */
export class LoadLimits {
  readonly #config: Config
  readonly #clock: Clock
  readonly #requestsThisMinute = new Map<string, number>()
  readonly #shares = new Map<string, Share>()
  #minuteEndsMs = 0
  #pendingRequests = 0
  #pendingBytes = 0
  #downloadBytes = 0

  constructor(config: Config, clock: Clock) {
    this.#config = config
    this.#clock = clock
  }

  /** Counts a request by a participant or an asker. */
  charge(caller: string): void {
    const nowMs = this.#clock.now()
    if (nowMs >= this.#minuteEndsMs) {
      this.#requestsThisMinute.clear()
      this.#minuteEndsMs = nowMs + MINUTE_MS
    }
    const allowed = this.#config.server.participantRequestsPerMinute
    const count = (this.#requestsThisMinute.get(caller) ?? 0) + 1
    this.#requestsThisMinute.set(caller, count)
    if (count > allowed)
      refuse(
        'overloaded',
        `That is over ${allowed} requests a minute. Try again in ${Math.ceil((this.#minuteEndsMs - nowMs) / 1000)} s.`,
      )
  }

  /**
   * Runs a request if there is room for it and its body. An urgent one is refused only for its body.
   * `hold` asks only for room, and `checkSize` also applies the limit for one request.
   */
  async admit<Value>(caller: string | undefined, isUrgent: boolean, request: Admitted<Value>): Promise<Value> {
    const { server, limits } = this.#config
    if (!isUrgent && this.#pendingRequests >= server.pendingRequests) busy()
    const share = this.#shareOf(caller)
    if (!isUrgent && share && share.requests >= server.participantRequestsPerMinute) busy()
    let heldBytes = 0
    const hold: SizeCheck = (bytes) => {
      if (bytes <= SMALL_BODY_BYTES) return
      this.#pendingBytes += bytes - heldBytes
      if (share) share.bytes += bytes - heldBytes
      heldBytes = bytes
      if (share && share.bytes > Math.max(bytes, limits.requestBytes * LARGEST_REQUESTS_PER_CALLER)) busy()
      if (this.#pendingBytes > limits.requestBytes * LARGEST_REQUESTS_AT_ONCE) busy()
    }
    const checkSize: SizeCheck = (bytes) => {
      if (bytes > limits.requestBytes) refuse('too_large', `A request can be ${limits.requestBytes} bytes at most.`)
      hold(bytes)
    }
    this.#pendingRequests++
    if (share) share.requests++
    try {
      return await request(checkSize, hold)
    } finally {
      this.#pendingRequests--
      this.#pendingBytes -= heldBytes
      if (share) {
        share.requests--
        share.bytes -= heldBytes
        this.#dropIfUnused(caller, share)
      }
    }
  }

  /** Waits until a participant has room for another answer, and holds that until the returned function is called. */
  async awaitRead(caller: string): Promise<() => void> {
    const share = this.#shareOf(caller)
    let leave: (() => void) | undefined
    await new Promise<void>((resolve) => {
      leave = share?.reads.take(resolve)
    })
    return () => {
      leave?.()
      if (share) this.#dropIfUnused(caller, share)
    }
  }

  /** Takes room for a download until the returned function is called. Downloads have their own, apart from uploads'. */
  holdDownload(bytes: number): () => void {
    if (this.#downloadBytes >= this.#config.limits.requestBytes * LARGEST_REQUESTS_AT_ONCE)
      refuse('overloaded', 'The server is busy with other downloads. Try again in a moment.')
    let heldBytes = bytes
    this.#downloadBytes += heldBytes
    return () => {
      this.#downloadBytes -= heldBytes
      heldBytes = 0
    }
  }

  #shareOf(caller: string | undefined): Share | undefined {
    if (caller === undefined) return undefined
    const share = this.#shares.get(caller) ?? { requests: 0, bytes: 0, reads: new Slots(READS_PER_CALLER) }
    this.#shares.set(caller, share)
    return share
  }

  #dropIfUnused(caller = '', share: Share): void {
    if (share.requests === 0 && share.reads.isUnused && this.#shares.get(caller) === share) this.#shares.delete(caller)
  }
}
