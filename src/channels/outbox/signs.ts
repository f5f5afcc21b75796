import type { SessionState } from '../../core/state/index.ts'
import { mayPostTwice, showsStopButton } from '../capabilities.ts'
import { factsOf } from '../cards/facts.ts'
import { workId } from '../cards/subjects.ts'
import type { Channel } from '../channel.ts'
import { unlessPermanent } from '../channel-error.ts'
import type { Placement } from '../records.ts'
import { stateOf } from '../sessions/log-reading.ts'
import { readerOfThread } from '../sessions/readers.ts'
import type { OutboxAttempt } from './attempt.ts'
import { postCard, takeDown } from './card-posts.ts'
import { type OutboxEntry, type OutboxTask, partKey, sessionIdOf } from './entries.ts'

const LOOK_EVERY_MS = 2000
/** Services show the sign for 5 s or more. */
const TYPING_EVERY_MS = 4000
/** A shorter turn is over before anybody could press the button. */
const STOP_BUTTON_AFTER_MS = 6000

type WorkTask = Extract<OutboxTask, { kind: 'work' }>

export async function react(attempt: OutboxAttempt, task: Extract<OutboxTask, { kind: 'reaction' }>): Promise<void> {
  const { to, messageId: id } = task
  const channel = attempt.env.channel(task.channel)
  // The message may have been deleted, which is nothing for operators to mend.
  await attempt.write(channel, to, 'sign', async () =>
    channel.react?.({ to, id }, attempt.signal).catch(unlessPermanent),
  )
}

/** In an undo window the turn only waits, and that has a card of its own. */
const isBusy = ({ turn, actions }: SessionState): boolean =>
  actions.some(({ state }) => state === 'running') || (turn?.rounds.some(({ step }) => step !== null) ?? false)

/** Shows that a turn is at work. It gives the time until it should look again, or nothing once the work is over. */
export async function showWork(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: WorkTask,
): Promise<number | undefined> {
  const { env, cache } = attempt
  const { clock, config } = env.host
  const channel = env.channel(task.channel)
  const state = await stateOf(env.host, sessionIdOf(entry))
  const id = workId(state, task.turnId)
  const [shown] = (await env.placements.get(id))?.cards ?? []
  if (state.turn?.id !== task.turnId || state.status !== 'working') {
    if (shown) await takeDown(attempt, shown)
    return undefined
  }
  cache.workingSinceMs ??= clock.elapsed()
  if (!isBusy(state)) return LOOK_EVERY_MS
  showTyping(attempt, channel, task.to)
  const isDue = showsStopButton(channel, config) && clock.elapsed() - cache.workingSinceMs >= STOP_BUTTON_AFTER_MS
  // The button is not worth the chance of showing it twice.
  if (isDue && !(shown && (shown.posted || mayPostTwice(channel)))) {
    const placement: Placement = shown ?? {
      key: partKey(entry.key, channel.name, 0),
      channel: channel.name,
      to: task.to,
      atMs: entry.atMs,
      subject: { kind: 'work', sessionId: state.id, ids: [id], seq: entry.seq, restoredMs: env.restoredMs },
      inHome: false,
    }
    const facts = await factsOf(env.host, placement.subject, await readerOfThread(env, channel, task.to))
    await postCard(attempt, placement, facts).catch((error: unknown) => {
      // A card that the service will never take is not offered again at each look.
      unlessPermanent(error)
      cache.workingSinceMs = Number.POSITIVE_INFINITY
    })
  }
  return LOOK_EVERY_MS
}

/** Nothing waits for it, and one that fails or would have to wait is left out. */
function showTyping(attempt: OutboxAttempt, channel: Channel, to: string): void {
  const { env, cache, signal } = attempt
  const nowMs = env.host.clock.elapsed()
  const isDue = cache.typedMs === undefined || nowMs - cache.typedMs >= TYPING_EVERY_MS
  if (!channel.typing || !isDue || !attempt.isFree(channel, to, 'sign')) return
  cache.typedMs = nowMs
  attempt.write(channel, to, 'sign', async () => channel.typing?.(to, signal)).catch(() => {})
}
