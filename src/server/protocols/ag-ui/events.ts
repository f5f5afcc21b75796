import type { AGUIEvent, AssistantMessage, Message } from '@ag-ui/core'
import type { AgentMessage } from './messages.ts'

type Plain<Event> = Event extends { type: infer Type extends string }
  ? Omit<Event, 'type'> & { type: `${Type}` }
  : never

/** An AG-UI event with its type as a plain string, since the package's enum would have to be loaded. */
export type RunEvent = Plain<AGUIEvent>

/** Tracks the messages that a client holds, and gives the events that bring them up to date. */
export class EventWriter {
  #held: Map<string, Message>
  readonly #open = new Map<string, RunEvent[]>()

  constructor(held: readonly Message[]) {
    this.#held = new Map(held.map((message) => [message.id, message]))
  }

  get held(): Message[] {
    return [...this.#held.values()]
  }

  /** Whether events alone can turn the client's copy into this one. They can only add. */
  canReach(message: AgentMessage): boolean {
    const before = this.#held.get(message.id)
    if (before && before.role !== message.role) return false
    if (!before || message.role === 'activity' || message.role === 'tool') return true
    const argumentsOf = (of: Message): string | undefined =>
      'toolCalls' in of ? of.toolCalls?.[0]?.function.arguments : undefined
    return (
      (message.content ?? '').startsWith(String(before.content ?? '')) && argumentsOf(before) === argumentsOf(message)
    )
  }

  write(message: AgentMessage, isDone: boolean): RunEvent[] {
    const before = this.#held.get(message.id)
    const messageId = message.id
    this.#held.set(messageId, message)
    if (message.role === 'activity') {
      const { activityType, content } = message
      return JSON.stringify(before?.content) === JSON.stringify(content)
        ? []
        : [{ type: 'ACTIVITY_SNAPSHOT', messageId, activityType, content }]
    }
    if (message.role === 'tool')
      return before
        ? []
        : [{ type: 'TOOL_CALL_RESULT', messageId, toolCallId: message.toolCallId, content: message.content }]
    if (message.role === 'assistant' && message.toolCalls) return before ? [] : callEvents(message)
    const delta = (message.content ?? '').slice(String(before?.content ?? '').length)
    return [...(delta ? this.#append(message, delta) : []), ...(isDone ? this.#end(messageId) : [])]
  }

  /** Replaces all that the client holds. */
  snapshot(messages: Message[]): RunEvent[] {
    this.#held = new Map(messages.map((message) => [message.id, message]))
    return [...this.endAll(), { type: 'MESSAGES_SNAPSHOT', messages }]
  }

  /** A run must not finish with a message open. */
  endAll(): RunEvent[] {
    return [...this.#open.keys()].flatMap((messageId) => this.#end(messageId))
  }

  #append(message: AgentMessage, delta: string): RunEvent[] {
    const { id: messageId, role, metadata } = message
    const isOpen = this.#open.has(messageId)
    if (role === 'reasoning') {
      this.#open.set(messageId, [
        { type: 'REASONING_MESSAGE_END', messageId },
        { type: 'REASONING_END', messageId },
      ])
      const start: RunEvent[] = [
        { type: 'REASONING_START', messageId },
        { type: 'REASONING_MESSAGE_START', messageId, role },
      ]
      return [...(isOpen ? [] : start), { type: 'REASONING_MESSAGE_CONTENT', messageId, delta }]
    }
    this.#open.set(messageId, [{ type: 'TEXT_MESSAGE_END', messageId }])
    const name = 'name' in message ? message.name : undefined
    const start: RunEvent[] = [{ type: 'TEXT_MESSAGE_START', messageId, role: 'assistant', name, metadata }]
    return [...(isOpen ? [] : start), { type: 'TEXT_MESSAGE_CONTENT', messageId, delta }]
  }

  #end(messageId: string): RunEvent[] {
    const events = this.#open.get(messageId) ?? []
    this.#open.delete(messageId)
    return events
  }
}

function callEvents({ id: parentMessageId, toolCalls = [] }: AssistantMessage): RunEvent[] {
  return toolCalls.flatMap(({ id: toolCallId, function: { name, arguments: delta } }): RunEvent[] => [
    { type: 'TOOL_CALL_START', toolCallId, toolCallName: name, parentMessageId },
    { type: 'TOOL_CALL_ARGS', toolCallId, delta },
    { type: 'TOOL_CALL_END', toolCallId },
  ])
}
