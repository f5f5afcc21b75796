import { z } from 'zod'
import { identifier, parseInput } from '../../../runtime/inputs.ts'
import type { HistoryItem } from '../history.ts'
import { type ApprovalResponse, internalIn, sendOptions } from '../intake.ts'
import type { HistoryShape } from '../long-history.ts'

const textPart = z.object({ type: z.literal('text'), text: z.string() })
const filePart = z.object({
  type: z.literal('file'),
  url: z.string(),
  mediaType: z.string(),
  filename: z.string().optional(),
})
const respondedPart = z.object({
  state: z.literal('approval-responded'),
  approval: z.object({ id: z.string(), approved: z.boolean(), reason: z.string().optional() }),
})

const uiMessage = z.object({
  id: identifier,
  role: z.enum(['system', 'user', 'assistant']),
  parts: z.array(z.looseObject({ type: z.string() })),
  metadata: z.unknown().optional(),
})
type UiMessage = z.output<typeof uiMessage>

/** What `useChat` posts. Other fields, which an app adds for itself, are ignored. */
export const chatRequest = sendOptions.extend({
  id: identifier,
  messages: z.array(uiMessage).min(1),
  trigger: z.enum(['submit-message', 'regenerate-message']).default('submit-message'),
  messageId: z.string().optional(),
})
export type ChatRequest = z.output<typeof chatRequest>

export const CHAT_SHAPE: HistoryShape = { sessionKey: 'id', fileKeys: ['parts', 'url'], byUrl: (url) => ({ url }) }

export function historyItemOf({ id, role, parts, metadata }: UiMessage): HistoryItem {
  if (role !== 'user') return parts.flatMap(({ text }) => (typeof text === 'string' ? text : [])).join('\n')
  const texts = parts
    .filter(({ type }) => type === 'text')
    .map((part) => parseInput(textPart, part, 'A text part').text)
  const files = parts.filter(({ type }) => type === 'file').map((part) => parseInput(filePart, part, 'A file part'))
  return {
    id,
    text: texts.join('\n'),
    attachments: files.map(({ url, mediaType, filename }) => ({ url, mediaType, name: filename })),
    internal: internalIn(metadata),
  }
}

export function responsesIn({ role, parts }: UiMessage): ApprovalResponse[] {
  const responded = parts.filter(({ state }) => role === 'assistant' && state === 'approval-responded')
  return responded.map((part) => {
    const { id, approved, reason } = parseInput(respondedPart, part, 'An approval').approval
    return { approvalId: id, approved, reason }
  })
}
