import type { ToolUIPart, UIMessageChunk } from 'ai'
import { mayApprove, type ReplyPart, type TextPart, type ToolPart } from '../parts.ts'
import type { Reply } from '../replies.ts'
import { dataUiPart, messageMetadataOf, metadataOf, toolUiPart } from './messages.ts'

interface Sent {
  state: Reply['state']
  parts: Map<string, ReplyPart>
  metadata: object | undefined
}

const RESET: UIMessageChunk = { type: 'reset-step' }

/**
 * Turns replies, as they change, into the chunks that keep a client's messages equal to them. To the client a whole
 * message is one step, so that `reset-step` can take all of it back. Chunks go to the message that was started last.
 */
export class ChunkWriter {
  /** What the client has of each reply. */
  readonly #sent = new Map<string, Sent>()
  #current: Sent | undefined

  has(replyId: string): boolean {
    return this.#sent.has(replyId)
  }

  write(reply: Reply): UIMessageChunk[] {
    const { id, state } = reply
    const before = this.#sent.get(id)
    if (!before && reply.parts.length === 0) return []
    const parts = new Map(reply.parts.map((part) => [part.id, state === 'live' ? part : sealed(part)]))
    const canGoOn = before && [...before.parts.values()].every((part) => canBecome(part, parts.get(part.id)))
    const metadata = state === 'live' ? undefined : messageMetadataOf(reply)
    const changes = canGoOn ? changesOf(before.parts, parts) : undefined
    if (changes?.length === 0 && before?.state === state) return []

    const isCurrent = before !== undefined && before === this.#current
    const chunks: UIMessageChunk[] = isCurrent ? [] : [{ type: 'start', messageId: id, messageMetadata: this.#unset() }]
    // At a start the client goes on from the message before, or from its own copy if it has just answered an approval.
    chunks.push(...(isCurrent && changes ? changes : [RESET, ...changesOf(new Map(), parts)]))
    if (metadata) chunks.push({ type: 'message-metadata', messageMetadata: metadata })
    this.#current = { state, parts, metadata }
    this.#sent.set(id, this.#current)
    return chunks
  }

  /** A client merges all the metadata of a response, so a person's name would carry over to the agent's reply. */
  #unset(): object | undefined {
    const metadata = this.#current?.metadata
    return metadata && Object.fromEntries(Object.keys(metadata).map((key) => [key, null]))
  }
}

/** The chunks that end a response, of which this was the last reply. */
export function ending(reply?: Reply): UIMessageChunk[] {
  if (!reply) return [{ type: 'finish' }]
  const { state, failure = 'The reply failed.' } = reply
  if (state === 'failed') return [{ type: 'error', errorText: failure }]
  return [{ type: 'finish', finishReason: state === 'done' ? 'stop' : state === 'waiting' ? 'tool-calls' : 'other' }]
}

const changesOf = (before: Sent['parts'], after: Sent['parts']): UIMessageChunk[] =>
  [...after.values()].flatMap((part) => changeOf(before.get(part.id), part))

const isText = (part: ReplyPart): part is TextPart => part.type === 'text' || part.type === 'thought'

/** The stream ends with such a reply, and leaves no text open. */
const sealed = (part: ReplyPart): ReplyPart => (isText(part) ? { ...part, isDone: true } : part)

/** Whether chunks can take the client from one to the other. */
function canBecome(before: ReplyPart, after: ReplyPart | undefined): boolean {
  if (before.type !== 'tool' || after?.type !== 'tool') return after !== undefined
  if (before.action.announcedSeq !== after.action.announcedSeq) return false
  return !mayApprove(before.action) || mayApprove(after.action)
}

function changeOf(before: ReplyPart | undefined, part: ReplyPart): UIMessageChunk[] {
  if (part.type === 'tool') return toolChunks(before?.type === 'tool' ? before : undefined, part)
  if (part.type === 'data') return JSON.stringify(before) === JSON.stringify(part) ? [] : [dataUiPart(part)]
  if (part.type === 'file') return before ? [] : [{ type: 'file', url: part.file.url, mediaType: part.file.mediaType }]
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
  const approvalId = part.approval?.id ?? toolCallId
  const request = { type: 'tool-approval-request', toolCallId, approvalId } as const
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
        { type: 'tool-approval-response', approvalId, approved: false, reason: part.approval.reason },
        { type: 'tool-output-denied', toolCallId },
      ]
    default:
      return []
  }
}
