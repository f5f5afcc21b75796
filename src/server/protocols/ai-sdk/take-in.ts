import type { MessageView, SessionView } from '../../../view/types.ts'
import { type HistoryItem, isSaid, newsIn } from '../history.ts'
import {
  type Caller,
  decideApproval,
  isRefusal,
  type RefusedMessage,
  recentView,
  sendAll,
  sendOptions,
} from '../intake.ts'
import { destinationOf, repliesOf } from '../replies.ts'
import { type ChatRequest, responsesIn } from './request.ts'

/** Commits what is new in a request: answers to approvals, and then messages, an edit or a `regenerate()`. */
export async function takeIn(
  caller: Caller,
  request: ChatRequest,
  history: readonly HistoryItem[],
): Promise<RefusedMessage[]> {
  const { runtime, sessionId, by } = caller
  const last = history.at(-1)
  for (const response of request.messages.flatMap(responsesIn)) {
    await decideApproval(caller, response).catch((error: unknown) => {
      // An answer stays in the client's history, so one to an unknown action would fail every later message.
      if (!isSaid(last) || !isRefusal(error, 'not_found')) throw error
    })
  }
  // A request that only answers an approval sends nothing, not even a message that was refused before.
  if (!isSaid(last)) return []
  const view = await recentView(caller)
  const stored = view.messages.find(({ id }) => id === last.id)
  if (!stored) {
    // `regenerate()` and a bare `sendMessage()` bring a message that was written earlier and failed to go.
    const isRepeat = request.trigger === 'regenerate-message' || request.messageId !== undefined
    return sendAll(caller, newsIn(history, view, isRepeat), sendOptions.parse(request), view)
  }

  if (request.trigger === 'regenerate-message') await regenerate(caller, view, stored)
  else if (request.messageId === last.id && stored.text !== last.text) {
    await runtime.edit(sessionId, last.id, { text: last.text }, by)
  }
  return []
}

/** Does whatever gets this message its reply: sends it on, resumes, or retries. */
async function regenerate({ runtime, sessionId, by }: Caller, view: SessionView, message: MessageView): Promise<void> {
  if (message.state === 'held') return runtime.release(sessionId, message.id, {}, by)
  const replies = repliesOf(view)
  const reply = destinationOf(view, replies, message.id)
  const state = typeof reply === 'object' ? reply.state : reply
  if (view.paused && (state === 'paused' || state === 'pending')) {
    await runtime.resume(sessionId, by).catch((error: unknown) => {
      // The client has dropped the paused reply, and only a stream gives it back.
      if (!isRefusal(error, 'forbidden', 'wrong_state')) throw error
    })
  } else if ((state === 'failed' || state === 'stopped') && reply === replies.findLast(({ heldIds }) => !heldIds))
    await runtime.retry(sessionId, by)
}
