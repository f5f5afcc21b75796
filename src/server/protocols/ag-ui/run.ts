import type { Interrupt, Message } from '@ag-ui/core'
import { z } from 'zod'
import type { ActionView, SessionView } from '../../../view/types.ts'
import { mayApprove } from '../parts.ts'
import { type Destination, destinationOf, isOver, repliesOf } from '../replies.ts'
import { CUT_OFF } from '../streaming.ts'
import { catchUp } from './catch-up.ts'
import { EventWriter, type RunEvent } from './events.ts'
import { approvalPayload, type RunRequest } from './request.ts'

const responseSchema = z.toJSONSchema(approvalPayload)

interface Run {
  request: RunRequest
  /** The message whose reply ends the run. Without one, the reply that is under way does. */
  messageId: string | undefined
  /** Whether the same client has started a newer run, which carries everything from then on. */
  isReplaced(): boolean
}

/** The events of one run after its start: whatever the client lacks, and then the reply as it comes. */
export async function* runEvents(views: AsyncIterable<SessionView>, run: Run): AsyncGenerator<RunEvent[]> {
  const { threadId, runId, messages } = run.request
  const writer = new EventWriter(messages as Message[])
  const finished = { type: 'RUN_FINISHED', threadId, runId } as const
  for await (const view of views) {
    if (run.isReplaced()) return yield [...writer.endAll(), finished]
    const replies = repliesOf(view)
    yield catchUp(writer, view)

    const reply: Destination = run.messageId
      ? destinationOf(view, replies, run.messageId)
      : (replies.findLast((reply) => !isOver(reply)) ?? replies.at(-1) ?? 'none')
    const interrupts = replies
      .filter(({ state }) => state === 'waiting')
      .flatMap(({ actions }) => actions.filter(mayApprove).map(interruptOf))
    if (interrupts.length > 0)
      return yield [...writer.endAll(), { ...finished, outcome: { type: 'interrupt', interrupts } }]
    if (reply === 'pending' || (reply !== 'none' && !isOver(reply))) continue
    if (reply !== 'none' && reply.failure)
      return yield [...writer.endAll(), { type: 'RUN_ERROR', message: reply.failure, code: 'turn_failed' }]
    const wasStopped = reply === 'none' ? view.status === 'stopped' : reply.state === 'stopped'
    return yield [...writer.endAll(), { ...finished, outcome: { type: wasStopped ? 'cancelled' : 'success' } }]
  }
  yield [{ type: 'RUN_ERROR', message: CUT_OFF, code: 'cut_off' }]
}

function interruptOf({ id, description, why, preview }: ActionView): Interrupt {
  return { id, reason: 'tool_call', toolCallId: id, message: description, responseSchema, metadata: { why, preview } }
}
