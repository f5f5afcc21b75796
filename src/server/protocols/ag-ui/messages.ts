import type {
  ActivityMessage,
  AssistantMessage,
  ContentPart,
  ReasoningMessage,
  ToolMessage,
  UserMessage,
} from '@ag-ui/core'
import type { Attachment } from '../../../core/vocabulary.ts'
import type { ActionView, MessageView } from '../../../view/types.ts'
import { faultOf, type ReplyPart } from '../parts.ts'
import type { Reply } from '../replies.ts'
import { speakerOf } from '../thread.ts'

export type AgentMessage = AssistantMessage | ReasoningMessage | ToolMessage | ActivityMessage

/** A message, and whether its text is complete. */
export interface WrittenMessage {
  message: AgentMessage
  isDone: boolean
}

export function agentMessages({ id, parts, spoken }: Reply): WrittenMessage[] {
  const written = (part: ReplyPart): WrittenMessage[] =>
    partMessages(part).map((message) => ({ message, isDone: !('isDone' in part) || part.isDone }))
  if (!spoken) return parts.flatMap(written)
  // A person's name and their words are one message, so that no UI shows them apart.
  const content = parts.map((part) => (part.type === 'text' ? part.text : '')).join('')
  const metadata = { turnwise: speakerOf(spoken) }
  const message: AgentMessage = { id, role: 'assistant', name: spoken.author, content, metadata }
  return [{ message, isDone: true }, ...parts.filter(({ type }) => type !== 'text').flatMap(written)]
}

function partMessages(part: ReplyPart): AgentMessage[] {
  const { id } = part
  if (part.type === 'file') return [{ id, role: 'activity', activityType: 'turnwise.file', content: { ...part.file } }]
  if (part.type === 'tool') return toolMessages(part.action)
  if (part.type === 'data') return [{ id, role: 'activity', activityType: `turnwise.${part.name}`, content: part.data }]
  if (part.type === 'thought') return [{ id, role: 'reasoning', content: part.text }]
  return [{ id, role: 'assistant', content: part.text, metadata: part.kind && { turnwise: { kind: part.kind } } }]
}

function toolMessages(action: ActionView): AgentMessage[] {
  const { id, tool, args, output = null, endedAt } = action
  const call = { id, type: 'function', function: { name: tool, arguments: JSON.stringify(args ?? {}) } } as const
  const asked: AgentMessage = { id: `call-${id}`, role: 'assistant', toolCalls: [call] }
  if (endedAt === undefined) return [asked]
  const content = faultOf(action) ?? (typeof output === 'string' ? output : JSON.stringify(output))
  return [asked, { id: `result-${id}`, role: 'tool', toolCallId: id, content }]
}

export function userMessage({ id, author, text, attachments }: MessageView): UserMessage {
  const content = attachments.length === 0 ? text : [{ type: 'text' as const, text }, ...attachments.map(mediaPart)]
  return { id, role: 'user', name: author, content }
}

function mediaPart({ url, mediaType }: Attachment): ContentPart {
  const type = (['image', 'audio', 'video'] as const).find((kind) => mediaType.startsWith(`${kind}/`)) ?? 'document'
  return { type, source: { type: 'url', value: url, mimeType: mediaType } }
}
