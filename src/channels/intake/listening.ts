import type { SessionState } from '../../core/state/index.ts'
import { sleep } from '../../runtime/clock.ts'
import type { PluginHost } from '../../runtime/plugins/plugin.ts'
import { nextActiveMs } from '../active-hours.ts'
import type { Channel } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { backoffMs } from '../waiting.ts'

/** A listener that lasted this long before it failed had been working. */
const STEADY_MS = 60_000

/** A service that is down must not keep its conversations from going on, as people may be in them by other ways. */
const LONGEST_HOLD_MS = 30_000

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

/** Reads what has been waiting on the channel. */
export async function poll(env: ChannelsEnv, channel: Channel, signal: AbortSignal, thread?: string): Promise<void> {
  if (channel.poll) await env.watched(channel.name, 'read replies', signal, async () => channel.poll?.(signal, thread))
}

/** Reads the backlog, while the channel's sessions wait. A failure is tried again for as long as they may. */
async function catchUp(env: ChannelsEnv, channel: Channel, backlog: Backlog, signal: AbortSignal): Promise<void> {
  const { clock } = env.host
  const release = (): void => backlog.release(env.host, channel.name)
  const endMs = clock.elapsed() + LONGEST_HOLD_MS
  backlog.hold(channel.name)
  const cancel = clock.after(LONGEST_HOLD_MS, release, { background: true })
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      await poll(env, channel, signal)
      break
    } catch (error) {
      // The failure is already shown as a problem, and the next beat tries again.
      const waitMs = backoffMs(failures, error)
      if (isPermanent(error) || clock.elapsed() + waitMs >= endMs) break
      await sleep(clock, waitMs, signal)
    }
  }
  cancel()
  release()
}

/** Reads the backlog now, and then at each heartbeat within active hours at which a card is open or a thread is taken over. */
export async function keepPolling(
  env: ChannelsEnv,
  channel: Channel,
  backlog: Backlog,
  signal: AbortSignal,
): Promise<void> {
  if (!channel.poll) return
  const { clock, config } = env.host
  const { heartbeatMs, activeHours } = config.questions
  const beat = async (): Promise<void> => {
    const open = await env.openCards((card) => card.channel === channel.name)
    if (open.length > 0 || (await env.takenThreads(channel.name)).length > 0) await poll(env, channel, signal)
  }
  await catchUp(env, channel, backlog, signal)
  while (!signal.aborted) {
    const nextMs = nextActiveMs(clock.now() + heartbeatMs, activeHours, config.timeZone)
    await sleep(clock, nextMs - clock.now(), signal, { background: true })
    if (!signal.aborted) await beat().catch(() => {})
  }
}

export async function keepListening(env: ChannelsEnv, channel: Channel, signal: AbortSignal): Promise<void> {
  const { clock } = env.host
  for (let failures = 1; channel.listen && !signal.aborted; failures++) {
    const startedMs = clock.elapsed()
    const recovered = clock.after(STEADY_MS, () => env.setProblem(channel.name, 'listen', null), { background: true })
    try {
      await env.watched(channel.name, 'listen', signal, async () => channel.listen?.(signal))
      return
    } catch (error) {
      if (clock.elapsed() - startedMs >= STEADY_MS) failures = 1
      recovered()
      await sleep(clock, backoffMs(failures, error), signal)
    } finally {
      recovered()
    }
  }
}
