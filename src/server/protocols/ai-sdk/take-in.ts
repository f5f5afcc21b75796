import { type HistoryEntry, isSaid, newsIn } from '../history.ts'
import { type Caller, decide, isRefusal, type Refusal, recentView, sendAll, sendOptions } from '../intake.ts'
import { destinationOf, repliesOf } from '../replies.ts'
import { type ChatRequest, responsesIn } from './request.ts'

/** Commits what is new in a request: answers to approvals, and then messages, an edit or a retry. */
export async function takeIn(
  caller: Caller,
  request: ChatRequest,
  history: readonly HistoryEntry[],
): Promise<Refusal[]> {
  const { runtime, sessionId, by } = caller
  const last = history.at(-1)
  for (const response of request.messages.flatMap(responsesIn)) {
    await decide(caller, response).catch((error: unknown) => {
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

  if (request.trigger === 'regenerate-message') {
    const replies = repliesOf(view)
    const reply = destinationOf(view, replies, last.id)
    const isUnfinished = typeof reply === 'object' && (reply.state === 'failed' || reply.state === 'stopped')
    if (isUnfinished && reply === replies.at(-1)) await runtime.retry(sessionId, by)
  } else if (request.messageId === last.id && stored.text !== last.text) {
    await runtime.edit(sessionId, last.id, { text: last.text }, by)
  }
  return []
}
