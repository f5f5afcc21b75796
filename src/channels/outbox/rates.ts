import type { Clock } from '../../runtime/clock.ts'
import { sleep } from '../../runtime/clock.ts'
import type { Channel, RateLimit, WriteKind } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { backoffMs } from '../waiting.ts'

/** Keeps writes within their channels' rate limits. */
export class Rates {
  readonly #clock: Clock
  /** When each scope that was written to lately is free again, in elapsed time. */
  readonly #freeMs = new Map<string, number>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  limitsOf(channel: Channel, to: string, kind: WriteKind): RateLimit[] {
    return (channel.limits?.(to, kind) ?? []).map(({ scope, gapMs }) => ({ scope: `${channel.name} ${scope}`, gapMs }))
  }

  waitMs(limits: readonly RateLimit[]): number {
    return Math.max(0, ...limits.map(({ scope }) => (this.#freeMs.get(scope) ?? 0) - this.#clock.elapsed()))
  }

  /** Resolves when all of these scopes are free, and takes them. */
  async take(limits: readonly RateLimit[], signal: AbortSignal): Promise<void> {
    while (this.waitMs(limits) > 0 && !signal.aborted) await sleep(this.#clock, this.waitMs(limits), signal)
    signal.throwIfAborted()
    for (const [scope, freeMs] of this.#freeMs) if (freeMs <= this.#clock.elapsed()) this.#freeMs.delete(scope)
    this.occupy(limits)
  }

  /** A wait that the service asks for holds for all that shares a scope with the write that it refused. */
  occupy(limits: readonly RateLimit[], error?: unknown): void {
    const askedMs = error instanceof ChannelError && error.retryAfterMs > 0 ? backoffMs(1, error) : 0
    for (const { scope, gapMs } of limits)
      this.#freeMs.set(scope, Math.max(this.#freeMs.get(scope) ?? 0, this.#clock.elapsed() + Math.max(gapMs, askedMs)))
  }
}
