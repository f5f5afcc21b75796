import type { NoticeKind } from '../../core/events/session.ts'
import { fill, listNumbers } from '../../core/language/sentences.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { ChannelsEnv } from '../env.ts'
import { eventAt, messageOf, numbersOfBatch, stateOf, textOfStep } from '../sessions/log-reading.ts'
import { isStaff, readerAt, readerOfThread } from '../sessions/readers.ts'
import type { OutboxAttempt } from './attempt.ts'
import { AT_WORK_NOTICES, type OutboxEntry, type ThreadTask } from './entries.ts'
import { relay } from './relaying.ts'
import { appendAddenda, endReply } from './replies.ts'
import { postText } from './text-posts.ts'
import { postThreadCard } from './thread-cards.ts'

/** These tell of what a person did, so a take-over doesn't silence them. */
const PEOPLES_NOTICES: readonly NoticeKind[] = ['taken_over', 'given_back', 'note', 'reminder']

/** Delivers an entry to its thread, with what that thread's reader may read. */
export async function postToThread(attempt: OutboxAttempt, entry: OutboxEntry, task: ThreadTask): Promise<void> {
  const { env } = attempt
  const channel = env.channel(task.channel)
  if (entry.sessionId === undefined) {
    const isFit = task.kind === 'refusal' || isStaff(await readerAt(env, channel, task.to))
    return postText(attempt, entry, task, { text: isFit && 'text' in task ? task.text : '' })
  }
  const state = await stateOf(env.host, entry.sessionId)
  const reader = await readerOfThread(env, channel, task.to)
  const event = await eventAt(env.host, state, entry.seq, reader)
  const isPeoples = task.kind === 'message' || (event?.type === 'notice' && PEOPLES_NOTICES.includes(event.kind))
  const isWanted = async (): Promise<boolean> => isPeoples || !(await env.isTakenOverSince(entry))
  const reading = { state, reader, isWanted }
  if (event?.type === 'step_ended' && task.kind === 'reply' && channel.edit && !channel.stream)
    return endReply(attempt, entry, task, { ...reading, event })
  if (!event || !(await isWanted())) return
  if (task.kind === 'card') return postThreadCard(attempt, entry, task, { ...reading, event })
  if (task.kind === 'message' && event.type === 'message_received')
    return relay(attempt, entry, task, await messageOf(env.host, state, event.id, reader))
  if (event.type === 'addenda_added' && (await appendAddenda(attempt, entry, task, { ...reading, event }))) return
  const text = await textFor(env, task, state, event, reader)
  const syntax = task.kind === 'reply' || task.kind === 'addenda' ? 'markdown' : 'plain'
  return postText(attempt, entry, task, { text, syntax, quiet: isQuiet(event) || undefined, isWanted })
}

const isQuiet = (event: SessionEvent): boolean =>
  event.type === 'notice' ? AT_WORK_NOTICES.includes(event.kind) : event.type !== 'step_ended'

/** `event` is the entry's own, as the reader gets it. One that is hidden from them gives no text. */
async function textFor(
  { host, sentences }: ChannelsEnv,
  task: ThreadTask,
  state: SessionState,
  event: SessionEvent,
  reader: Person,
): Promise<string> {
  const receipt = (numbers: number[]): string =>
    numbers.length > 0 ? fill(sentences.receipt, { numbers: listNumbers(numbers) }) : ''
  switch (event.type) {
    case 'notice':
      return event.text
    case 'addenda_added':
      return event.suffix
    case 'step_ended':
      return event.state === 'done' ? (await textOfStep(host, state, event, reader)).text : ''
    case 'batch_closed': {
      const numbers = await numbersOfBatch(host, state, event, reader)
      return [receipt(numbers), task.kind === 'receipt' && task.notice].filter(Boolean).join('\n')
    }
    case 'message_received':
      return receipt([event.number])
    default:
      return ''
  }
}
