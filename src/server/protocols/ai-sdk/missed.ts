import { z } from 'zod'
import type { MessageView, SessionView } from '../../../view/types.ts'
import type { OpenRequest } from '../open-requests.ts'
import { destinationOf, type Reply } from '../replies.ts'
import { isReply, isUnasked, isWrittenBy, leftByHalt, type ThreadReader, threadOf } from '../thread.ts'
import { withFailure } from './messages.ts'
import type { ChatRequest } from './request.ts'

export type Missed = (view: SessionView, replies: readonly Reply[], open: readonly OpenRequest[]) => Reply[]

const pausedMark = z.object({ state: z.literal('paused') })

/**
 * Finds what was said unasked since the client's message before this one, and that it lacks: a person's words, notices,
 * and replies to them. It also finds what came after a pause or a hold had ended the client's streams. `first` is the view in which the request's messages have arrived.
 */
export function missedBy(reader: ThreadReader, { messages }: ChatRequest, first: SessionView): Missed {
  const heldIds = new Set(messages.filter(({ role }) => role === 'assistant').map(({ id }) => id))
  // Messages that come together after an outage have shown the client nothing.
  const lastHeld = messages.findLastIndex(({ role }) => role === 'assistant')
  const newIds = new Set(messages.slice(lastHeld + 1).map(({ id }) => id))
  const isEarlier = (message: MessageView): boolean => !newIds.has(message.id) && isWrittenBy(reader.by, first, message)
  const sinceSeq = first.messages.findLast(isEarlier)?.seq ?? 0
  const pausedIds = new Set(
    messages.filter(({ metadata }) => pausedMark.safeParse(metadata).success).map(({ id }) => id),
  )
  const isLeft = leftByHalt(first, sinceSeq)
  return (view, replies, open) => {
    const thread = threadOf(view, reader, replies)
    function isMissed(reply: Reply): boolean {
      const isHeld = heldIds.has(reply.id)
      if (!isHeld && reply.seq > sinceSeq && isUnasked(reply, thread, view)) return true
      const isOwed = isHeld ? pausedIds.has(reply.id) && reply.state !== 'paused' : isLeft(reply)
      return isOwed && !open.some(({ messageId }) => destinationOf(view, replies, messageId) === reply)
    }
    return thread.filter(isReply).filter(isMissed).map(withFailure)
  }
}
