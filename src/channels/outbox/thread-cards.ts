import { fill } from '../../core/language/sentences.ts'
import { everybodyIn, personNamed } from '../../core/people/people.ts'
import { may } from '../../core/people/rights.ts'
import { toIso } from '../../core/time.ts'
import { ANY_PARTICIPANT } from '../../view/audience/projection.ts'
import { hasButtons } from '../capabilities.ts'
import { announcementOf, describeAll } from '../cards.ts'
import { hasWritten } from '../conversations.ts'
import { type Hub, type Placement, threadKey } from '../hub.ts'
import { poll } from '../listening.ts'
import { shownTo, standingOf } from '../lookup.ts'
import { isStaff } from '../readers.ts'
import { openActions } from '../showings.ts'
import { confirmQuestion, postCard } from './card-posts.ts'
import type { Courier } from './courier.ts'
import { type Entry, partKey, type Task } from './entries.ts'
import type { Reading } from './replies.ts'
import { postText } from './text-posts.ts'

type CardTask = Extract<Task, { kind: 'card' }>

type Poster = (courier: Courier, entry: Entry, task: CardTask, reading: Reading) => Promise<void>

/** Posts a card in a session's own thread, or the notice that stands in for it. */
export const postThreadCard: Poster = async (courier, entry, task, reading) => {
  const posters = { question: ask, undo: announce, approval: requestApproval, pause: showPause, held: showHold }
  const { kind } = task.subject
  if (kind !== 'take_over' && kind !== 'work') await posters[kind](courier, entry, task, reading)
}

const placementOf = (entry: Entry, { channel, to, subject }: CardTask): Placement => ({
  key: partKey(entry.key, channel, 0),
  channel,
  to,
  atMs: entry.atMs,
  subject,
  inHome: false,
})

async function ask(courier: Courier, entry: Entry, task: CardTask, reading: Reading): Promise<void> {
  const { hub } = courier
  const whole = await standingOf(hub.host, task.subject)
  const { question } = whole
  if (question?.state !== 'open' || question.sent || !(await isAskedHere(hub, task, reading, question.to))) return
  const placement = placementOf(entry, task)
  const shown = await shownTo(hub.host, task.subject, whole, reading.reader)
  if (await postCard(courier, placement, shown, reading.isWanted)) await confirmQuestion(hub, placement)
}

/** A person is asked where they wrote. But a question to an operator stays out of a thread that has a participant. */
async function isAskedHere(hub: Hub, task: CardTask, { state, reader }: Reading, addressee = ''): Promise<boolean> {
  if (isStaff(reader)) return true
  const conversation = await hub.conversations.get(threadKey(task.channel, task.to))
  if (!conversation || !hasWritten(conversation, state, addressee)) return false
  return !isStaff(personNamed(state, addressee)) || (reader === ANY_PARTICIPANT && everybodyIn(state).every(isStaff))
}

async function requestApproval(courier: Courier, entry: Entry, task: CardTask, reading: Reading): Promise<void> {
  const { hub } = courier
  const { reader, event, isWanted } = reading
  const standing = await standingOf(hub.host, task.subject, reader)
  if (openActions(task.subject, standing).length === 0) return
  // Without a button, an approval needs the code that its notice gives.
  if (may(reader, 'approve') && hasButtons(hub.channel(task.channel))) {
    await postCard(courier, placementOf(entry, task), standing, isWanted)
    return
  }
  const pending = fill(hub.sentences.approvalPending, { action_description: describeAll(standing.actions) })
  await postText(courier, entry, task, { text: event.type === 'notice' ? event.text : pending, isWanted })
}

/** The window starts only once the notice is confirmed, and the channel has read whatever was said meanwhile. */
async function announce(courier: Courier, entry: Entry, task: CardTask, { reader, isWanted }: Reading): Promise<void> {
  const { hub, signal } = courier
  const { sessionId, ids } = task.subject
  const standing = await standingOf(hub.host, task.subject, reader)
  const waiting = openActions(task.subject, standing).filter(({ announcedAt }) => announcedAt === toIso(entry.atMs))
  if (waiting.length === 0) return
  const channel = hub.channel(task.channel)
  const waitsFor = waiting[0]?.waitsFor
  if (hasButtons(channel)) await postCard(courier, placementOf(entry, task), standing, isWanted)
  else {
    const byReply = fill(hub.sentences.undoByReply, { action_description: describeAll(waiting) })
    const text = waitsFor === 'button' ? byReply : announcementOf(hub, standing, entry.atMs)
    await postText(courier, entry, task, { text, isWanted })
  }
  if (waitsFor !== 'delivery') return
  await poll(hub, channel, signal, task.to)
  await hub.host.dispatch(sessionId, { type: 'announcement_delivered', actionIds: ids, announcedMs: entry.atMs })
}

async function showPause(courier: Courier, entry: Entry, task: CardTask, { reader, isWanted }: Reading): Promise<void> {
  const standing = await standingOf(courier.hub.host, task.subject, reader)
  if (standing.pause && !standing.pause.end) await postCard(courier, placementOf(entry, task), standing, isWanted)
}

/** The card is for those who wrote in the thread. Anybody else sees their held messages where they wrote them. */
async function showHold(
  courier: Courier,
  entry: Entry,
  task: CardTask,
  { state, reader, isWanted }: Reading,
): Promise<void> {
  const { hub } = courier
  const standing = await standingOf(hub.host, task.subject, reader)
  const conversation = await hub.conversations.get(threadKey(task.channel, task.to))
  const { hold } = standing
  if (!conversation || !hold?.isOpen || hold.isClosed) return
  if (hold.messages.some(({ author }) => hasWritten(conversation, state, author)))
    await postCard(courier, placementOf(entry, task), standing, isWanted)
}
