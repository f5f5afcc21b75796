import type { Agent, Step } from '../../runtime/agent/agent.ts'
import type { HistoryEntry } from '../../view/history.ts'
import { hasParticipants, isParticipant } from '../audience.ts'
import * as remarks from './remarks.ts'

/** The shape that chat APIs take as it is. The roles alternate, and the first and the last are `user`. */
export interface ChatMessage {
  role: 'user' | 'assistant'
  content: string
}

/** A whole text, or its pieces as text or UTF-8 bytes: a generator, a `ReadableStream` or a Node stream. */
export type Reply = string | Iterable<string> | AsyncIterable<string | Uint8Array>

type Traits = Partial<Pick<Agent, 'name' | 'greeting' | 'whileBusy' | 'timeout' | 'summarizer'>>

/** Makes an agent of a function from the conversation to a reply. Pass `step.signal` on, so that a stop reaches it. */
export function fromFunction(
  reply: (messages: ChatMessage[], step: Step) => Reply | PromiseLike<Reply>,
  { name = reply.name || 'agent', ...traits }: Traits = {},
): Agent {
  return {
    name,
    ...traits,
    async step(step) {
      const given = await reply(toChat(await step.history(), step), step)
      if (typeof given === 'string') step.write(given)
      else await stream(given, step)
    },
  }
}

async function stream(pieces: Exclude<Reply, string>, step: Step): Promise<void> {
  if (!(Symbol.asyncIterator in Object(pieces) || Symbol.iterator in Object(pieces)))
    throw new TypeError(`The function must give a string or a stream of text, and gave ${typeof pieces}.`)
  const decoder = new TextDecoder()
  for await (const piece of pieces) {
    if (step.signal.aborted) return
    step.write(piece instanceof Uint8Array ? decoder.decode(piece, { stream: true }) : piece)
  }
}

function toChat(history: readonly HistoryEntry[], { summary, people }: Step): ChatMessage[] {
  const isMixed = hasParticipants(people) && !people.every(isParticipant)
  const isSigned = isMixed || remarks.hasSeveralAuthors(history)
  const takeOver = new remarks.TakeOverFrame()
  const messages: ChatMessage[] = []
  function add(role: ChatMessage['role'], content: string): void {
    if (content.trim() === '') return
    const last = messages.at(-1)
    if (last?.role === role) last.content += `\n${content}`
    else messages.push({ role, content })
  }
  if (isMixed) add('user', remarks.WHO_READS)
  if (summary) add('user', remarks.summaryText(summary.text, people))
  for (const entry of history) {
    add('user', takeOver.remarkBefore(entry))
    if (entry.type === 'answer') add('user', remarks.answerText(entry, people))
    else if (entry.type === 'wake') add('user', remarks.wakeText(entry, people))
    else if (entry.type === 'remark') add('user', remarks.remarkText(entry))
    else if (entry.type === 'reply') add('assistant', entry.text)
    else {
      if (isSigned) add('user', remarks.signature(entry))
      add('user', remarks.messageText(entry))
      for (const { name, mediaType } of entry.attachments)
        add('user', `[Attached: ${remarks.wordsOf(entry.role, name ?? mediaType)}]`)
    }
    add('user', remarks.remarkAfter(entry))
  }
  if (messages[0]?.role === 'assistant') messages.unshift({ role: 'user', content: remarks.OPENING_REMARK })
  if (messages.at(-1)?.role !== 'user') add('user', remarks.CLOSING_REMARK)
  return messages
}
