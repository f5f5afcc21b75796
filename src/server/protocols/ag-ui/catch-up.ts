import type { Message } from '@ag-ui/core'
import type { SessionView } from '../../../view/types.ts'
import { isReply, type ThreadReader, threadOf } from '../thread.ts'
import type { EventWriter, RunEvent } from './events.ts'
import { agentMessages, userMessage } from './messages.ts'

/** The events that make the client's thread hold all that the view does, and nothing that was discarded. */
export function catchUp(writer: EventWriter, view: SessionView, reader: ThreadReader): RunEvent[] {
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
