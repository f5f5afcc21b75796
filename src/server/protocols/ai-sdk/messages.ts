import type { DataUIPart, TextUIPart, ToolUIPart, UIDataTypes, UIMessage } from 'ai'
import type { ActionView, MessageView, SessionView } from '../../../view/types.ts'
import { type DataPart, faultOf, mayApprove, type Part, type TextPart } from '../parts.ts'
import { threadOf } from '../replies.ts'

/** The session as `useChat` holds it. */
export function uiMessagesOf(view: SessionView): UIMessage[] {
  return threadOf(view).map((entry) =>
    'parts' in entry
      ? { id: entry.id, role: 'assistant', metadata: { state: entry.state }, parts: entry.parts.map(uiPart) }
      : userMessage(entry),
  )
}

function userMessage({ id, number, author, state, text, attachments }: MessageView): UIMessage {
  const files = attachments.map(({ url, mediaType, name }) => ({
    type: 'file' as const,
    url,
    mediaType,
    filename: name,
  }))
  return {
    id,
    role: 'user',
    metadata: { number, author, state },
    parts: text ? [...files, { type: 'text', text }] : files,
  }
}

function uiPart(part: Part): UIMessage['parts'][number] {
  if (part.type === 'tool') return toolUiPart(part.action)
  if (part.type === 'data') return dataUiPart(part)
  const { id, text, isDone } = part
  const state = isDone ? 'done' : 'streaming'
  return part.type === 'thought'
    ? { type: 'reasoning', id, text, state }
    : { type: 'text', text, state, providerMetadata: metadataOf(part) }
}

export const metadataOf = ({ kind }: TextPart): TextUIPart['providerMetadata'] => kind && { turnwise: { kind } }

export const dataUiPart = ({ id, name, data }: DataPart): DataUIPart<UIDataTypes> => ({
  type: `data-${name}`,
  id,
  data,
})

export function toolUiPart(action: ActionView): ToolUIPart {
  const { id, tool, args, description, state, output = null, reason, why } = action
  const call = {
    type: `tool-${tool}`,
    toolCallId: id,
    title: description,
    input: args,
    providerExecuted: true,
  } as const
  const errorText = faultOf(action)
  if (mayApprove(action)) return { ...call, state: 'approval-requested', approval: { id, requestReason: why } }
  if (state === 'done') return { ...call, state: 'output-available', output }
  if (state === 'rejected') return { ...call, state: 'output-denied', approval: { id, approved: false, reason } }
  return errorText ? { ...call, state: 'output-error', errorText } : { ...call, state: 'input-available' }
}
