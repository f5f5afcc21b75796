import { unescape as percentDecode } from 'node:querystring'
import type { FilePart, TextPart } from 'ai'
import type { Attachment } from '../../core/vocabulary.ts'

const SEEN_BY_MODELS = /^(?:image\/(?:png|jpeg|gif|webp)|application\/pdf)$/
const TEXTUAL = /^text\/|^application\/(?:json|xml|(?:x-)?yaml|x-ndjson|x-sh|javascript|toml)$|\+(?:json|xml)$/

const typeOf = ({ mediaType }: Attachment): string => mediaType.replace(/;.*/s, '').trim().toLowerCase()
const labelOf = (attachment: Attachment): string =>
  `${JSON.stringify(attachment.name ?? 'a file')} (${typeOf(attachment)})`

/** Whether it goes to the model as text, and so costs tokens by its length. */
export const isInlineText = (attachment: Attachment): boolean =>
  /^data:/i.test(attachment.url) && TEXTUAL.test(typeOf(attachment))

/** An attachment as a model takes it. We never fetch an address: that is left to the provider. */
export function attachmentPart(attachment: Attachment): TextPart | FilePart {
  if (isInlineText(attachment))
    return { type: 'text', text: `[Attached: ${labelOf(attachment)}]\n${bytesOf(attachment.url)}` }
  const mediaType = typeOf(attachment)
  if (!SEEN_BY_MODELS.test(mediaType)) return unseen(attachment)
  const file = { type: 'file', mediaType, filename: attachment.name } as const
  if (/^data:/i.test(attachment.url)) return { ...file, data: bytesOf(attachment.url) }
  const url = URL.parse(attachment.url)
  return url && /^https?:$/.test(url.protocol) ? { ...file, data: url } : unseen(attachment)
}

export function unseen(attachment: Attachment): TextPart {
  const address = /^https?:/i.test(attachment.url) ? ` It is at ${attachment.url}` : ''
  return { type: 'text', text: `[Attached, but you cannot see it: ${labelOf(attachment)}.${address}]` }
}

function bytesOf(dataUrl: string): Buffer {
  const comma = dataUrl.indexOf(',')
  const body = dataUrl.slice(comma + 1)
  return /;base64$/i.test(dataUrl.slice(0, comma)) ? Buffer.from(body, 'base64') : Buffer.from(percentDecode(body))
}
