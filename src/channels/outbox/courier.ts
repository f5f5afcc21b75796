import type { Channel, Post, Posted } from '../channel.ts'
import type { Hub } from '../hub.ts'
import { pause } from '../waiting.ts'

/** Asked at the last moment, since a post may have waited long for its turn. */
export type IsWanted = () => Promise<boolean>

/** Makes each write to a channel, within its rate limits, and shows its failures to operators. */
export class Courier {
  readonly hub: Hub
  readonly signal: AbortSignal
  /** When each scope that was written to lately is free again, in elapsed time. */
  readonly #freeMs = new Map<string, number>()

  constructor(hub: Hub, signal: AbortSignal) {
    this.hub = hub
    this.signal = signal
  }

  /** Undefined if the post was no longer wanted. */
  send(channel: Channel, post: Post, isWanted?: IsWanted): Promise<Posted | undefined> {
    return this.write(channel, post.to, () => channel.send(post, this.signal), isWanted)
  }

  async write<Value>(
    channel: Channel,
    to: string,
    call: () => Promise<Value>,
    isWanted?: IsWanted,
  ): Promise<Value | undefined> {
    const { clock } = this.hub.host
    const limits = (channel.limits?.(to) ?? []).map(({ scope, gapMs }) => ({
      scope: `${channel.name} ${scope}`,
      gapMs,
    }))
    const waitMs = (): number =>
      Math.max(0, ...limits.map(({ scope }) => (this.#freeMs.get(scope) ?? 0) - clock.elapsed()))
    while (waitMs() > 0 && !this.signal.aborted) await pause(clock, waitMs(), this.signal)
    this.signal.throwIfAborted()
    for (const [scope, freeMs] of this.#freeMs) if (freeMs <= clock.elapsed()) this.#freeMs.delete(scope)
    const occupy = (): void => {
      for (const { scope, gapMs } of limits) this.#freeMs.set(scope, clock.elapsed() + gapMs)
    }
    occupy()
    if (isWanted && !(await isWanted())) return undefined
    // The service counts from when the write reached it, which may be as late as its answer.
    return this.hub.watched(channel.name, 'send', this.signal, call).finally(occupy)
  }
}
