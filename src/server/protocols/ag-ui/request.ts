import { z } from 'zod'
import type { Attachment } from '../../../core/vocabulary.ts'
import { approveInput, identifier, rejectInput } from '../../../runtime/inputs.ts'
import type { HistoryEntry } from '../history.ts'
import { internalIn, sendOptions } from '../intake.ts'
import type { HistoryShape } from '../long-history.ts'

const source = z.object({ type: z.enum(['data', 'url']), value: z.string(), mimeType: z.string().optional() })

const contentPart = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.enum(['image', 'audio', 'video', 'document']), source }),
])

const message = z.discriminatedUnion('role', [
  z.looseObject({ id: identifier, role: z.literal('user'), content: z.union([z.string(), z.array(contentPart)]) }),
  z.looseObject({
    id: z.string(),
    role: z.enum(['assistant', 'system', 'developer', 'tool', 'activity', 'reasoning']),
  }),
])
export type ClientMessage = z.output<typeof message>

export const approvalPayload = z.object({
  approved: z.boolean(),
  ...rejectInput.shape,
  ...approveInput.omit({ announcedSeq: true }).shape,
})

const resumeEntry = z.discriminatedUnion('status', [
  z.object({ interruptId: z.string(), status: z.literal('resolved'), payload: approvalPayload }),
  z.object({ interruptId: z.string(), status: z.literal('cancelled') }),
])

/** The part of AG-UI's `RunAgentInput` that has a meaning here. */
export const runRequest = z.object({
  threadId: identifier,
  runId: z.string(),
  messages: z.array(message),
  resume: z.array(resumeEntry).nullish(),
  forwardedProps: sendOptions.nullish(),
})
export type RunRequest = z.output<typeof runRequest>

export const RUN_SHAPE: HistoryShape = {
  sessionKey: 'threadId',
  fileKeys: ['content', 'source', 'value'],
  byUrl: (url) => ({ type: 'url', value: url }),
}

export function entryOf(message: ClientMessage): HistoryEntry {
  if (message.role !== 'user') return typeof message.content === 'string' ? message.content : ''
  const { id, content } = message
  const internal = internalIn(message.metadata)
  if (typeof content === 'string') return { id, text: content, attachments: [], internal }
  const texts = content.flatMap((part) => (part.type === 'text' ? [part.text] : []))
  return {
    id,
    text: texts.join('\n'),
    attachments: content.flatMap((part) => (part.type === 'text' ? [] : [attachmentOf(part.source)])),
    internal,
  }
}

function attachmentOf({
  type,
  value,
  mimeType: mediaType = 'application/octet-stream',
}: z.output<typeof source>): Attachment {
  return { url: type === 'data' ? `data:${mediaType};base64,${value}` : value, mediaType }
}
