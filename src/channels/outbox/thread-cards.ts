import { fill } from '../../core/language/sentences.ts'
import { everybodyIn, personNamed } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import { toIso } from '../../core/time.ts'
import { ANY_PARTICIPANT } from '../../view/audience/projection.ts'
import { hasButtons } from '../capabilities.ts'
import { announcementOf, describeAll } from '../cards/faces.ts'
import { factsOf, shownTo } from '../cards/facts.ts'
import { openActions } from '../cards/showings.ts'
import type { ChannelsEnv } from '../env.ts'
import { poll } from '../intake/listening.ts'
import { type Placement, threadKey } from '../records.ts'
import { hasWritten } from '../sessions/conversations.ts'
import { isStaff } from '../sessions/readers.ts'
import type { OutboxAttempt } from './attempt.ts'
import { confirmQuestion, postCard } from './card-posts.ts'
import { type OutboxEntry, type OutboxTask, partKey } from './entries.ts'
import type { ThreadReading } from './replies.ts'
import { postText } from './text-posts.ts'

type CardTask = Extract<OutboxTask, { kind: 'card' }>

type Poster = (attempt: OutboxAttempt, entry: OutboxEntry, task: CardTask, reading: ThreadReading) => Promise<void>

/** Posts a card in a session's own thread, or the notice that stands in for it. */
export const postThreadCard: Poster = async (attempt, entry, task, reading) => {
  const posters = { question: ask, undo: announce, approval: requestApproval, pause: showPause, held: showHold }
  const { kind } = task.subject
  if (kind !== 'take_over' && kind !== 'work') await posters[kind](attempt, entry, task, reading)
}

const placementOf = (entry: OutboxEntry, { channel, to, subject }: CardTask): Placement => ({
  key: partKey(entry.key, channel, 0),
  channel,
  to,
  atMs: entry.atMs,
  subject,
  inHome: false,
})

async function ask(attempt: OutboxAttempt, entry: OutboxEntry, task: CardTask, reading: ThreadReading): Promise<void> {
  const { env } = attempt
  const whole = await factsOf(env.host, task.subject)
  const { question } = whole
  if (question?.state !== 'open' || question.sent || !(await isAskedHere(env, task, reading, question.to))) return
  const placement = placementOf(entry, task)
  const shown = await shownTo(env.host, task.subject, whole, reading.reader)
  if (await postCard(attempt, placement, shown, reading.isWanted)) await confirmQuestion(env, placement)
}

/** A person is asked where they wrote. But a question to an operator stays out of a thread that has a participant. */
async function isAskedHere(
  env: ChannelsEnv,
  task: CardTask,
  { state, reader }: ThreadReading,
  addressee = '',
): Promise<boolean> {
  if (isStaff(reader)) return true
  const conversation = await env.conversations.get(threadKey(task.channel, task.to))
  if (!conversation || !hasWritten(conversation, state, addressee)) return false
  return !isStaff(personNamed(state, addressee)) || (reader === ANY_PARTICIPANT && everybodyIn(state).every(isStaff))
}

async function requestApproval(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: CardTask,
  reading: ThreadReading,
): Promise<void> {
  const { env } = attempt
  const { reader, event, isWanted } = reading
  const facts = await factsOf(env.host, task.subject, reader)
  if (openActions(task.subject, facts).length === 0) return
  // Without a button, an approval needs the code that its notice gives.
  if (may(reader, 'approve') && hasButtons(env.channel(task.channel))) {
    await postCard(attempt, placementOf(entry, task), facts, isWanted)
    return
  }
  const pending = fill(env.sentences.approvalPending, { action_description: describeAll(facts.actions) })
  await postText(attempt, entry, task, { text: event.type === 'notice' ? event.text : pending, isWanted })
}

/** The window starts only once the notice is confirmed, and the channel has read whatever was said meanwhile. */
async function announce(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: CardTask,
  { reader, isWanted }: ThreadReading,
): Promise<void> {
  const { env, signal } = attempt
  const { sessionId, ids } = task.subject
  const facts = await factsOf(env.host, task.subject, reader)
  const waiting = openActions(task.subject, facts).filter(({ announcedAt }) => announcedAt === toIso(entry.atMs))
  if (waiting.length === 0) return
  const channel = env.channel(task.channel)
  const waitsFor = waiting[0]?.waitsFor
  if (hasButtons(channel)) await postCard(attempt, placementOf(entry, task), facts, isWanted)
  else {
    const byReply = fill(env.sentences.undoByReply, { action_description: describeAll(waiting) })
    const text = waitsFor === 'button' ? byReply : announcementOf(env, facts, entry.atMs)
    await postText(attempt, entry, task, { text, isWanted })
  }
  if (waitsFor !== 'delivery') return
  await poll(env, channel, signal, task.to)
  await env.host.dispatch(sessionId, { type: 'announcement_delivered', actionIds: ids, announcedMs: entry.atMs })
}

async function showPause(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: CardTask,
  { reader, isWanted }: ThreadReading,
): Promise<void> {
  const facts = await factsOf(attempt.env.host, task.subject, reader)
  if (facts.pause && !facts.pause.end) await postCard(attempt, placementOf(entry, task), facts, isWanted)
}

/** The card is for those who wrote in the thread. Anybody else sees their held messages where they wrote them. */
async function showHold(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: CardTask,
  { state, reader, isWanted }: ThreadReading,
): Promise<void> {
  const { env } = attempt
  const facts = await factsOf(env.host, task.subject, reader)
  const conversation = await env.conversations.get(threadKey(task.channel, task.to))
  const { hold } = facts
  if (!conversation || !hold?.isOpen || hold.isClosed) return
  if (hold.messages.some(({ author }) => hasWritten(conversation, state, author)))
    await postCard(attempt, placementOf(entry, task), facts, isWanted)
}
