import { z } from 'zod'
import type { Attachment } from '../../../core/vocabulary.ts'
import { approveInput, identifier, rejectInput } from '../../../runtime/inputs.ts'
import type { HistoryItem } from '../history.ts'
import { internalIn, type RefusedMessage, sendOptions } from '../intake.ts'
import type { HistoryShape } from '../long-history.ts'

const source = z.object({ type: z.enum(['data', 'url', 'file']), value: z.string(), mimeType: z.string().optional() })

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

const resumption = z.discriminatedUnion('status', [
  z.object({ interruptId: z.string(), status: z.literal('resolved'), payload: approvalPayload }),
  z.object({ interruptId: z.string(), status: z.literal('cancelled') }),
])

/** The part of AG-UI's `RunAgentInput` that has a meaning here. */
export const runRequest = z.object({
  threadId: identifier,
  runId: z.string(),
  messages: z.array(message),
  resume: z.array(resumption).nullish(),
  forwardedProps: sendOptions.nullish(),
})
export type RunRequest = z.output<typeof runRequest>

export const RUN_SHAPE: HistoryShape = {
  sessionKey: 'threadId',
  fileKeys: ['content', 'source', 'value'],
  byUrl: (url) => ({ type: 'url', value: url }),
}

export function historyItemOf(message: ClientMessage): HistoryItem {
  if (message.role !== 'user') return typeof message.content === 'string' ? message.content : ''
  const { id, content } = message
  const internal = internalIn(message.metadata)
  if (typeof content === 'string') return { id, text: content, attachments: [], internal }
  const texts = content.flatMap((part) => (part.type === 'text' ? [part.text] : []))
  const attachments = content.flatMap((part) =>
    part.type === 'text' || isHandle(part) ? [] : [attachmentOf(part.source)],
  )
  const text = texts.join('\n')
  const isNothingLeft = content.some(isHandle) && attachments.length === 0 && text.trim() === ''
  return isNothingLeft ? '' : { id, text, attachments, internal }
}

/** A `file` source names a file that only some model's provider has. AG-UI has such a part dropped, and the run go on. */
const isHandle = (part: z.output<typeof contentPart>): boolean => part.type !== 'text' && part.source.type === 'file'

/** Says so if the newest message was nothing but such parts. */
export function refusalsOfFiles({ messages }: RunRequest): RefusedMessage[] {
  const last = messages.at(-1)
  if (last?.role !== 'user' || historyItemOf(last) !== '') return []
  return [{ messageId: last.id, reason: 'A "file" source cannot be read here. Send the file as "data" or by "url".' }]
}

function attachmentOf({
  type,
  value,
  mimeType: mediaType = 'application/octet-stream',
}: z.output<typeof source>): Attachment {
  return { url: type === 'data' ? `data:${mediaType};base64,${value}` : value, mediaType }
}
