import { fill, listNumbers } from '../../core/sentences.ts'
import { toIso } from '../../core/time.ts'
import { isUndecided } from '../cards.ts'
import { type Placement, threadKey } from '../hub.ts'
import { poll } from '../listening.ts'
import { numbersOfBatch, type Standing, standingOf, textOfStep } from '../lookup.ts'
import { confirmQuestion, postCard } from './card-posts.ts'
import type { Courier } from './courier.ts'
import { type Entry, partKey, type Task } from './entries.ts'

type ThreadTask = Extract<Task, { to: string }>
type CardTask = Extract<Task, { kind: 'card' }>

/** Delivers an entry to its session's own thread. These are replies, so they go at any hour. */
export async function postToThread(courier: Courier, entry: Entry, task: ThreadTask): Promise<void> {
  const { host, sentences, conversations } = courier.hub
  const { sessionId = '', seq } = entry
  const write = (text: string, syntax: 'markdown' | 'plain' = 'plain'): Promise<void> =>
    postText(courier, entry, task, text, syntax)
  const conversation = await conversations.get(threadKey(task.channel, task.to))
  switch (task.kind) {
    case 'say': {
      const { text, participantText = text } = task
      return write(conversation?.confidential ? text : (participantText ?? ''))
    }
    case 'receipt': {
      const numbers = await numbersOfBatch(host, sessionId, seq, task.batchId)
      const receipt = numbers.length > 0 && fill(sentences.receipt, { numbers: listNumbers(numbers) })
      return write([receipt, task.notice].filter(Boolean).join('\n'))
    }
    case 'reply':
      return write(await textOfStep(host, sessionId, seq, task.stepId), 'markdown')
    case 'addenda':
      return write(task.markdown, 'markdown')
    case 'card': {
      const standing = await standingOf(host, task.subject)
      const { question, actions } = standing
      if (task.subject.kind === 'undo') return announce(courier, entry, task, standing)
      const isDue = question ? question.state === 'open' && !question.sent : actions.some(isUndecided)
      const mayRead = conversation?.confidential || conversation?.people.includes(question?.to ?? '')
      if (!isDue) return
      if (!mayRead) return write(task.participantText ?? '')
      // Without a button, an approval needs the code that its notice gives.
      if (!question && !courier.hub.channel(task.channel).buttons) return write(task.text ?? '')
      const placement = placementOf(entry, task)
      await postCard(courier, placement, standing)
      if (question) await confirmQuestion(courier.hub, placement)
    }
  }
}

const placementOf = (entry: Entry, { channel, to, subject }: CardTask): Placement => ({
  key: partKey(entry.key, channel, 0),
  channel,
  to,
  atMs: entry.atMs,
  subject,
})

async function postText(
  courier: Courier,
  entry: Entry,
  { channel: name, to }: ThreadTask,
  text: string,
  syntax: 'markdown' | 'plain',
): Promise<void> {
  if (text.trim() === '') return
  const { hub } = courier
  const { key, sessionId } = entry
  const channel = hub.channel(name)
  const parts = channel.format?.(text, syntax) ?? [text]
  for (const [index, part] of parts.entries()) {
    if (index < (entry.partsSent ?? 0)) continue
    await courier.send(channel, { key: partKey(key, name, index), to, sessionId, text: part })
    if (index === parts.length - 1) return
    if (!(await hub.outbox.get(key))) return
    Object.assign(entry, { partsSent: index + 1, failures: 0 })
    await hub.outbox.put(key, entry, sessionId)
  }
}

/** The window starts only once the notice is confirmed, and the channel has read whatever was said meanwhile. */
async function announce(courier: Courier, entry: Entry, task: CardTask, standing: Standing): Promise<void> {
  const { hub, signal } = courier
  const { sessionId, ids } = task.subject
  const waiting = standing.actions.filter((action) => isUndecided(action) && action.announcedAt === toIso(entry.atMs))
  if (waiting.length === 0) return
  const channel = hub.channel(task.channel)
  const waitsFor = waiting[0]?.waitsFor
  const planned = waiting.map(({ description }) => description).join(', then ')
  const isTyped = waitsFor === 'button' && !channel.buttons
  const text = isTyped ? fill(hub.sentences.undoByReply, { action_description: planned }) : (task.text ?? '')
  if (channel.buttons) await postCard(courier, { ...placementOf(entry, task), text }, standing)
  else await postText(courier, entry, task, text, 'plain')
  if (waitsFor !== 'delivery') return
  await poll(hub, channel, signal)
  await hub.host.dispatch(sessionId, { type: 'announcement_delivered', actionIds: ids, announcedMs: entry.atMs })
}
