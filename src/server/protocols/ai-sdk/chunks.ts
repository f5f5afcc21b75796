import type { ToolUIPart, UIMessageChunk } from 'ai'
import { mayApprove, type Part, type TextPart, type ToolPart } from '../parts.ts'
import type { Reply } from '../replies.ts'
import { dataUiPart, metadataOf, toolUiPart } from './messages.ts'

/**
 * Turns one reply, as it changes, into the chunks that keep a client's message equal to it. To the client the whole
 * message is one step, so that `reset-step` can take all of it back.
 */
export class ChunkWriter {
  #sent: Map<string, Part> | undefined

  get hasStarted(): boolean {
    return this.#sent !== undefined
  }

  write({ id, parts, state }: Reply): UIMessageChunk[] {
    if (!this.#sent && parts.length === 0) return []
    const current = new Map(parts.map((part) => [part.id, state === 'live' ? part : sealed(part)]))
    const chunks: UIMessageChunk[] = this.#sent ? [] : [{ type: 'start', messageId: id }]
    // A client that has just answered an approval goes on from its own copy of the message.
    const sent =
      this.#sent && [...this.#sent.values()].every((part) => canBecome(part, current.get(part.id)))
        ? this.#sent
        : undefined
    if (!sent) chunks.push({ type: 'reset-step' })
    for (const part of current.values()) chunks.push(...changeOf(sent?.get(part.id), part))
    this.#sent = current
    return chunks
  }
}

const isText = (part: Part): part is TextPart => part.type === 'text' || part.type === 'thought'

/** The stream ends with such a reply, and leaves no text open. */
const sealed = (part: Part): Part => (isText(part) ? { ...part, isDone: true } : part)

/** Whether chunks can take the client from one to the other. */
function canBecome(before: Part, after: Part | undefined): boolean {
  if (before.type !== 'tool' || after?.type !== 'tool') return after !== undefined
  return !mayApprove(before.action) || mayApprove(after.action)
}

function changeOf(before: Part | undefined, part: Part): UIMessageChunk[] {
  if (part.type === 'tool') return toolChunks(before?.type === 'tool' ? before : undefined, part)
  if (part.type === 'data') return JSON.stringify(before) === JSON.stringify(part) ? [] : [dataUiPart(part)]
  return textChunks(before && isText(before) ? before : undefined, part)
}

function textChunks(before: TextPart | undefined, part: TextPart): UIMessageChunk[] {
  const { id } = part
  const kind = part.type === 'thought' ? 'reasoning' : 'text'
  const delta = part.text.slice(before?.text.length)
  const chunks: UIMessageChunk[] = []
  if (!before) chunks.push({ type: `${kind}-start`, id, providerMetadata: metadataOf(part) })
  if (delta) chunks.push({ type: `${kind}-delta`, id, delta })
  if (part.isDone && !before?.isDone) chunks.push({ type: `${kind}-end`, id })
  return chunks
}

function toolChunks(before: ToolPart | undefined, { action }: ToolPart): UIMessageChunk[] {
  if (before?.action.state === action.state) return []
  const { id: toolCallId, tool: toolName, args: input, description: title } = action
  const outcome = outcomeChunks(toolUiPart(action))
  return before
    ? outcome
    : [{ type: 'tool-input-available', toolCallId, toolName, input, title, providerExecuted: true }, ...outcome]
}

function outcomeChunks(part: ToolUIPart): UIMessageChunk[] {
  const { toolCallId } = part
  const request = { type: 'tool-approval-request', toolCallId, approvalId: toolCallId } as const
  switch (part.state) {
    case 'approval-requested':
      return [{ ...request, reason: part.approval.requestReason }]
    case 'output-available':
      return [{ type: 'tool-output-available', toolCallId, output: part.output }]
    case 'output-error':
      return [{ type: 'tool-output-error', toolCallId, errorText: part.errorText }]
    case 'output-denied':
      return [
        request,
        { type: 'tool-approval-response', approvalId: toolCallId, approved: false, reason: part.approval.reason },
        { type: 'tool-output-denied', toolCallId },
      ]
    default:
      return []
  }
}
