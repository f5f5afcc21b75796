import type { DataUIPart, FileUIPart, TextUIPart, ToolUIPart, UIDataTypes, UIMessage } from 'ai'
import type { Attachment } from '../../../core/vocabulary.ts'
import type { ActionView, MessageView, SessionView } from '../../../view/types.ts'
import { approvalIdOf, type DataPart, faultOf, mayApprove, type ReplyPart, type TextPart } from '../parts.ts'
import type { Reply } from '../replies.ts'
import { isReply, speakerOf, type ThreadReader, threadOf } from '../thread.ts'

/** The session as `useChat` holds it. */
export function uiMessagesOf(view: SessionView, reader: ThreadReader): UIMessage[] {
  return threadOf(view, reader).flatMap((item): UIMessage[] => {
    if (!isReply(item)) return [userMessage(item)]
    const parts = withFailure(item).parts.map(uiPart)
    return parts.length === 0 ? [] : [{ id: item.id, role: 'assistant', metadata: messageMetadataOf(item), parts }]
  })
}

export const messageMetadataOf = ({ state, spoken }: Reply): object => ({ state, ...(spoken && speakerOf(spoken)) })

/** A failure is an error only for a stream that sees it happen. After that it is text. */
export function withFailure(reply: Reply): Reply {
  if (!reply.failure) return reply
  const said: ReplyPart = {
    type: 'text',
    id: `failure-${reply.id}`,
    text: reply.failure,
    isDone: true,
    kind: 'failure',
  }
  return { ...reply, parts: [...reply.parts, said] }
}

const fileUiPart = ({ url, mediaType, name }: Attachment): FileUIPart => ({
  type: 'file',
  url,
  mediaType,
  filename: name,
})

function userMessage({ id, number, author, state, text, attachments }: MessageView): UIMessage {
  const files = attachments.map(fileUiPart)
  return {
    id,
    role: 'user',
    metadata: { number, author, state },
    parts: text ? [...files, { type: 'text', text }] : files,
  }
}

function uiPart(part: ReplyPart): UIMessage['parts'][number] {
  if (part.type === 'tool') return toolUiPart(part.action)
  if (part.type === 'data') return dataUiPart(part)
  if (part.type === 'file') return fileUiPart(part.file)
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
  if (mayApprove(action))
    return { ...call, state: 'approval-requested', approval: { id: approvalIdOf(action), requestReason: why } }
  if (state === 'done') return { ...call, state: 'output-available', output }
  if (state === 'rejected')
    return { ...call, state: 'output-denied', approval: { id: approvalIdOf(action), approved: false, reason } }
  return errorText ? { ...call, state: 'output-error', errorText } : { ...call, state: 'input-available' }
}
