import type { Message } from '@ag-ui/core'
import type { SessionView } from '../../../view/types.ts'
import { threadOf } from '../replies.ts'
import type { EventWriter, RunEvent } from './events.ts'
import { agentMessages, userMessage } from './messages.ts'

/** The events that make the client's thread hold all that the view does, and nothing that was discarded. */
export function catchUp(writer: EventWriter, view: SessionView): RunEvent[] {
  const thread = threadOf(view)
  const parts = thread.flatMap((entry) => ('parts' in entry ? entry.parts : []))
  const written = parts.flatMap((part) =>
    agentMessages(part).map((message) => ({ message, isDone: !('isDone' in part) || part.isDone })),
  )
  const held = new Map(writer.held.map((message) => [message.id, message]))
  const steps = view.turns.flatMap((turn) => turn.steps)
  const discarded = steps
    .filter(({ state }) => state === 'discarded')
    .flatMap(({ id }) => [`text-${id}`, `thought-${id}`])

  const lacksMessage = thread.some((entry) => !('parts' in entry) && !held.has(entry.id))
  const holdsWrong = discarded.some((id) => held.has(id)) || written.some(({ message }) => !writer.canReach(message))
  if (!lacksMessage && !holdsWrong) return written.flatMap(({ message, isDone }) => writer.write(message, isDone))

  const recent = thread.flatMap((entry): Message[] =>
    'parts' in entry ? entry.parts.flatMap(agentMessages) : [held.get(entry.id) ?? userMessage(entry)],
  )
  const replaced = new Set([...recent.map(({ id }) => id), ...discarded])
  return writer.snapshot([...writer.held.filter(({ id }) => !replaced.has(id)), ...recent])
}
