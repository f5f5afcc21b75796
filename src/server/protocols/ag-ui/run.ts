import type { Interrupt, Message } from '@ag-ui/core'
import { z } from 'zod'
import type { ActionView, SessionView } from '../../../view/types.ts'
import type { RefusedMessage } from '../intake.ts'
import type { ClientRequests, OpenRequest } from '../open-requests.ts'
import { approvalIdOf, mayApprove } from '../parts.ts'
import { type Destination, destinationOf, isHalted, isOver, repliesOf } from '../replies.ts'
import { CUT_OFF } from '../streaming.ts'
import { isReply, type ThreadReader, threadOf } from '../thread.ts'
import { EventWriter, type RunEvent } from './events.ts'
import { agentMessages, userMessage } from './messages.ts'
import { approvalPayload, type RunRequest } from './request.ts'

const responseSchema = z.toJSONSchema(approvalPayload)

interface Run {
  request: RunRequest
  reader: ThreadReader
  /** The message whose reply ends the run. Without one, the reply that is under way does. */
  messageId: string | undefined
  refusals: RefusedMessage[]
  self: OpenRequest
  requests: ClientRequests
}

/** The events of one run: whatever the client lacks, and then the reply as it comes. */
export async function* runEvents(views: AsyncIterable<SessionView>, run: Run): AsyncGenerator<RunEvent[]> {
  const { threadId, runId, messages } = run.request
  const writer = new EventWriter(messages as Message[])
  const finished = { type: 'RUN_FINISHED', threadId, runId } as const
  yield [{ type: 'RUN_STARTED', threadId, runId }]
  yield run.refusals.map(refusalEvent)
  for await (const view of views) {
    // Each run of a client overwrites its whole thread, so only the newest may speak.
    const newer = run.requests.open.slice(run.requests.open.indexOf(run.self) + 1)
    if (newer.some(({ isArriving }) => !isArriving)) return yield [...writer.endAll(), finished]
    if (newer.length > 0) continue
    const replies = repliesOf(view)
    yield catchUp(writer, view, run.reader)

    const reply: Destination = run.messageId
      ? destinationOf(view, replies, run.messageId)
      : (replies.findLast((reply) => !isOver(reply)) ?? replies.at(-1) ?? 'none')
    const interrupts = replies
      .filter(({ state }) => state === 'waiting')
      .flatMap(({ actions }) => actions.filter(mayApprove).map(interruptOf))
    if (interrupts.length > 0)
      return yield [...writer.endAll(), { ...finished, outcome: { type: 'interrupt', interrupts } }]
    // An interrupt would keep a client from sending until it had answered that.
    if (isHalted(view)) {
      const paused = { type: 'CUSTOM', name: 'turnwise.paused', value: { reason: view.paused?.reason } } as const
      return yield [...writer.endAll(), paused, { ...finished, outcome: { type: 'cancelled' } }]
    }
    if (reply === 'pending') continue
    // This run has ended the client's earlier ones, so it also follows what they did, such as an action that waits.
    const turnId = (reply === 'none' ? undefined : reply.turnId) ?? view.turns.at(-1)?.id
    if (replies.some((each) => each.turnId === turnId && !isOver(each))) continue
    if (reply !== 'none' && reply.failure)
      return yield [...writer.endAll(), { type: 'RUN_ERROR', message: reply.failure, code: 'turn_failed' }]
    const wasStopped = reply === 'none' ? view.status === 'stopped' : reply.state === 'stopped' && !view.takenOver
    return yield [...writer.endAll(), { ...finished, outcome: { type: wasStopped ? 'cancelled' : 'success' } }]
  }
  yield [{ type: 'RUN_ERROR', message: CUT_OFF, code: 'cut_off' }]
}

/** A run on a thread that has no session yet, and that brings no message. */
export async function* emptyRun(
  { threadId, runId }: RunRequest,
  refusals: readonly RefusedMessage[],
): AsyncGenerator<RunEvent[]> {
  yield [
    { type: 'RUN_STARTED', threadId, runId },
    ...refusals.map(refusalEvent),
    { type: 'RUN_FINISHED', threadId, runId, outcome: { type: 'success' } },
  ]
}

const refusalEvent = (value: RefusedMessage): RunEvent => ({ type: 'CUSTOM', name: 'turnwise.refusal', value })

function interruptOf(action: ActionView): Interrupt {
  const { id, description, why, preview, sentBack } = action
  return {
    id: approvalIdOf(action),
    reason: 'tool_call',
    toolCallId: id,
    message: description,
    responseSchema,
    metadata: { why, preview, sentBack },
  }
}

/** The events that make the client's thread hold all that the view does, and nothing that was discarded. */
function catchUp(writer: EventWriter, view: SessionView, reader: ThreadReader): RunEvent[] {
  const thread = threadOf(view, reader)
  const written = thread.filter(isReply).flatMap(agentMessages)
  const held = new Map(writer.held.map((message) => [message.id, message]))
  const steps = view.turns.flatMap((turn) => turn.steps)
  const discarded = steps
    .filter(({ state }) => state === 'discarded')
    .flatMap(({ id }) => [`text-${id}`, `thought-${id}`])

  const lacksMessage = thread.some((item) => !isReply(item) && !held.has(item.id))
  const holdsWrong = discarded.some((id) => held.has(id)) || written.some(({ message }) => !writer.canReach(message))
  if (!lacksMessage && !holdsWrong) return written.flatMap(({ message, isDone }) => writer.write(message, isDone))

  const recent = thread.flatMap((item): Message[] =>
    isReply(item) ? agentMessages(item).map(({ message }) => message) : [held.get(item.id) ?? userMessage(item)],
  )
  const replaced = new Set([...recent.map(({ id }) => id), ...discarded])
  return writer.snapshot([...writer.held.filter(({ id }) => !replaced.has(id)), ...recent])
}
