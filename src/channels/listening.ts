import { nextActiveMs } from './active-hours.ts'
import { type Backlog, LONGEST_HOLD_MS } from './backlog.ts'
import type { Channel } from './channel.ts'
import { isPermanent } from './channel-error.ts'
import type { Hub } from './hub.ts'
import { backoffMs, pause } from './waiting.ts'

/** A listener that lasted this long before it failed had been working. */
const STEADY_MS = 60_000

/** Reads what has been waiting on the channel. */
export async function poll(hub: Hub, channel: Channel, signal: AbortSignal, thread?: string): Promise<void> {
  if (channel.poll) await hub.watched(channel.name, 'read replies', signal, async () => channel.poll?.(signal, thread))
}

/** Reads the backlog, while the channel's sessions wait. A failure is tried again for as long as they may. */
async function catchUp(hub: Hub, channel: Channel, backlog: Backlog, signal: AbortSignal): Promise<void> {
  const { clock } = hub.host
  const release = (): void => backlog.release(hub.host, channel.name)
  const endMs = clock.elapsed() + LONGEST_HOLD_MS
  backlog.hold(channel.name)
  const cancel = clock.after(LONGEST_HOLD_MS, release, { background: true })
  for (let failures = 1; !signal.aborted; failures++) {
    try {
      await poll(hub, channel, signal)
      break
    } catch (error) {
      // The failure is already shown as a problem, and the next beat tries again.
      const waitMs = backoffMs(failures, error)
      if (isPermanent(error) || clock.elapsed() + waitMs >= endMs) break
      await pause(clock, waitMs, signal)
    }
  }
  cancel()
  release()
}

/** Reads the backlog now, and then at each heartbeat within active hours at which a card is open or a thread is taken over. */
export async function keepPolling(hub: Hub, channel: Channel, backlog: Backlog, signal: AbortSignal): Promise<void> {
  if (!channel.poll) return
  const { clock, config } = hub.host
  const { heartbeatMs, activeHours } = config.questions
  const beat = async (): Promise<void> => {
    const open = await hub.openCards((card) => card.channel === channel.name)
    if (open.length > 0 || (await hub.takenThreads(channel.name)).length > 0) await poll(hub, channel, signal)
  }
  await catchUp(hub, channel, backlog, signal)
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
