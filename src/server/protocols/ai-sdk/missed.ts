import type { MessageView, SessionView } from '../../../view/types.ts'
import type { Reply } from '../replies.ts'
import { isReply, isUnasked, isWrittenBy, type Reader, threadOf } from '../thread.ts'
import { withFailure } from './messages.ts'
import type { ChatRequest } from './request.ts'

export type Missed = (view: SessionView, replies: readonly Reply[]) => Reply[]

/**
 * Finds what was said unasked since the client's message before this one, and that it lacks: a person's words, notices,
 * and replies to them. `first` is the view in which the request's messages have arrived.
 */
export function missedBy(reader: Reader, { messages }: ChatRequest, first: SessionView): Missed {
  const heldIds = new Set(messages.filter(({ role }) => role === 'assistant').map(({ id }) => id))
  // Messages that come together after an outage have shown the client nothing.
  const lastHeld = messages.findLastIndex(({ role }) => role === 'assistant')
  const newIds = new Set(messages.slice(lastHeld + 1).map(({ id }) => id))
  const isEarlier = (message: MessageView): boolean => !newIds.has(message.id) && isWrittenBy(reader.by, first, message)
  const sinceSeq = first.messages.findLast(isEarlier)?.seq ?? 0
  return (view, replies) => {
    const thread = threadOf(view, reader, replies)
    return thread
      .filter(isReply)
      .filter((reply) => reply.seq > sinceSeq && !heldIds.has(reply.id) && isUnasked(reply, thread, view))
      .map(withFailure)
  }
}
