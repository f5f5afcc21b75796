import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'
import type { Clock } from '../runtime/clock.ts'

const MINUTE_MS = 60_000
/** How many requests of the largest size may be in memory at once. */
const LARGEST_REQUESTS_AT_ONCE = 16

/** Keeps the server from growing under load: what it cannot take now gets 429. */
export class Limits {
  readonly #config: Config
  readonly #clock: Clock
  readonly #requestsThisMinute = new Map<string, number>()
  #minuteEndsMs = 0
  #pendingRequests = 0
  #pendingBytes = 0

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

  /** Runs a request that holds up to `bytes` in memory, if there is room for it. */
  async admit<Value>(bytes: number, request: () => Promise<Value>): Promise<Value> {
    const { server, limits } = this.#config
    const isFull =
      this.#pendingRequests >= server.pendingRequests ||
      this.#pendingBytes + bytes > limits.requestBytes * LARGEST_REQUESTS_AT_ONCE
    if (isFull) refuse('overloaded', 'The server is busy, and has not accepted this. Try again in a moment.')
    this.#pendingRequests++
    this.#pendingBytes += bytes
    try {
      return await request()
    } finally {
      this.#pendingRequests--
      this.#pendingBytes -= bytes
    }
  }
}
