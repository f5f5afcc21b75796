import { nextActiveMs } from './active-hours.ts'
import type { Channel } from './channel.ts'
import type { Hub } from './hub.ts'
import { backoffMs, pause } from './waiting.ts'

/** A listener that lasted this long before it failed had been working. */
const STEADY_MS = 60_000

/** Reads what has been waiting on the channel. */
export async function poll(hub: Hub, channel: Channel, signal: AbortSignal): Promise<void> {
  if (channel.poll) await hub.watched(channel.name, 'read replies', signal, async () => channel.poll?.(signal))
}

/** Polls once now, and then at each heartbeat within active hours at which a card is open or a thread is taken over. */
export async function keepPolling(hub: Hub, channel: Channel, signal: AbortSignal): Promise<void> {
  if (!channel.poll) return
  const { clock, config } = hub.host
  const { heartbeatMs, activeHours } = config.questions
  const beat = async (): Promise<void> => {
    const open = await hub.openCards((card) => card.channel === channel.name)
    if (open.length > 0 || (await hub.takenThreads(channel.name)).length > 0) await poll(hub, channel, signal)
  }
  // A failure is already shown as a problem, and the next beat tries again.
  await poll(hub, channel, signal).catch(() => {})
  while (!signal.aborted) {
    const nextMs = nextActiveMs(clock.now() + heartbeatMs, activeHours, config.timeZone)
    await pause(clock, nextMs - clock.now(), signal, { background: true })
    if (!signal.aborted) await beat().catch(() => {})
  }
}

export async function keepListening(hub: Hub, channel: Channel, signal: AbortSignal): Promise<void> {
  const { clock } = hub.host
  for (let failures = 1; channel.listen && !signal.aborted; failures++) {
    const startedMs = clock.elapsed()
    const recovered = clock.after(STEADY_MS, () => hub.setProblem(channel.name, 'listen', null), { background: true })
    try {
      await hub.watched(channel.name, 'listen', signal, async () => channel.listen?.(signal))
      return
    } catch (error) {
      if (clock.elapsed() - startedMs >= STEADY_MS) failures = 1
      recovered()
      await pause(clock, backoffMs(failures, error), signal)
    } finally {
      recovered()
    }
  }
}
