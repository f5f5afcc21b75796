import type { SessionState } from '../../core/state/index.ts'
import { mayPostTwice, showsStopButton } from '../capabilities.ts'
import type { Channel } from '../channel.ts'
import { unlessPermanent } from '../channel-error.ts'
import type { Placement } from '../hub.ts'
import { standingOf, stateOf } from '../lookup.ts'
import { readerOfThread } from '../readers.ts'
import { workId } from '../subjects.ts'
import { postCard, takeDown } from './card-posts.ts'
import type { Courier } from './courier.ts'
import { type Entry, partKey, type Task } from './entries.ts'

const LOOK_EVERY_MS = 2000
/** Services show the sign for 5 s or more. */
const TYPING_EVERY_MS = 4000
/** A shorter turn is over before anybody could press the button. */
const STOP_BUTTON_AFTER_MS = 6000

type WorkTask = Extract<Task, { kind: 'work' }>

export async function react(courier: Courier, task: Extract<Task, { kind: 'reaction' }>): Promise<void> {
  const { to, messageId: id } = task
  const channel = courier.hub.channel(task.channel)
  // The message may have been deleted, which is nothing for operators to mend.
  await courier.write(channel, to, 'sign', async () =>
    channel.react?.({ to, id }, courier.signal).catch(unlessPermanent),
  )
}

/** In an undo window the turn only waits, and that has a card of its own. */
const isBusy = ({ turn, actions }: SessionState): boolean =>
  actions.some(({ state }) => state === 'running') || (turn?.rounds.some(({ step }) => step !== null) ?? false)

/** Shows that a turn is at work. It gives the time until it should look again, or nothing once the work is over. */
export async function showWork(courier: Courier, entry: Entry, task: WorkTask): Promise<number | undefined> {
  const { hub, memory } = courier
  const { clock, config } = hub.host
  const channel = hub.channel(task.channel)
  const state = await stateOf(hub.host, entry.sessionId ?? '')
  const id = workId(state, task.turnId)
  const [shown] = (await hub.placements.get(id))?.cards ?? []
  if (state.turn?.id !== task.turnId || state.status !== 'working') {
    if (shown) await takeDown(courier, shown)
    return undefined
  }
  memory.workingSinceMs ??= clock.elapsed()
  if (!isBusy(state)) return LOOK_EVERY_MS
  showTyping(courier, channel, task.to)
  const isDue = showsStopButton(channel, config) && clock.elapsed() - memory.workingSinceMs >= STOP_BUTTON_AFTER_MS
  // The button is not worth the chance of showing it twice.
  if (isDue && !(shown && (shown.posted || mayPostTwice(channel)))) {
    const placement: Placement = shown ?? {
      key: partKey(entry.key, channel.name, 0),
      channel: channel.name,
      to: task.to,
      atMs: entry.atMs,
      subject: { kind: 'work', sessionId: state.id, ids: [id], seq: entry.seq, restoredMs: hub.restoredMs },
      inHome: false,
    }
    const standing = await standingOf(hub.host, placement.subject, await readerOfThread(hub, channel, task.to))
    await postCard(courier, placement, standing).catch((error: unknown) => {
      // A card that the service will never take is not offered again at each look.
      unlessPermanent(error)
      memory.workingSinceMs = Number.POSITIVE_INFINITY
    })
  }
  return LOOK_EVERY_MS
}

/** Nothing waits for it, and one that fails or would have to wait is left out. */
function showTyping(courier: Courier, channel: Channel, to: string): void {
  const { hub, memory, signal } = courier
  const nowMs = hub.host.clock.elapsed()
  const isDue = memory.typedMs === undefined || nowMs - memory.typedMs >= TYPING_EVERY_MS
  if (!channel.typing || !isDue || !courier.isFree(channel, to, 'sign')) return
  memory.typedMs = nowMs
  courier.write(channel, to, 'sign', async () => channel.typing?.(to, signal)).catch(() => {})
}
