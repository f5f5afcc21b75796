import type { SessionState } from '../core/state/index.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'

/** A service that is down must not keep its conversations from going on, as people may be in them by other ways. */
export const LONGEST_HOLD_MS = 30_000

/**
 * Keeps a channel's sessions from starting anything until it has read what was said while nobody was listening. A stop,
 * an edit or the rest of a burst may be waiting there.
 */
export class Backlog {
  /** For each channel that is behind, the sessions that have been held back for it. */
  readonly #held = new Map<string, Set<string>>()

  hold(channel: string): void {
    if (!this.#held.has(channel)) this.#held.set(channel, new Set())
  }

  holdsBack({ id, channel }: SessionState): boolean {
    return (channel && this.#held.get(channel.name)?.add(id)) != null
  }

  release(host: PluginHost, channel: string): void {
    const sessionIds = this.#held.get(channel) ?? []
    this.#held.delete(channel)
    // A session that cannot take this is closed or has a failing store, and is taken up anew after either.
    for (const id of sessionIds) host.dispatch(id, { type: 'backlog_read' }).catch(() => {})
  }
}
