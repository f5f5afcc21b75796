import type { FilePart, TextPart } from 'ai'
import type { Attachment, Role } from '../../../core/vocabulary.ts'
import type { Step } from '../../../runtime/agent/agent.ts'
import { isStoredText, plainTypeOf } from '../../../runtime/history/history-size.ts'
import { decode, UNREADABLE } from '../../../text-encoding.ts'
import type { HistoryEntry } from '../../../view/history.ts'
import { inert, named, wordsOf } from '../../adapters/remarks.ts'

const SEEN_BY_MODELS = /^(?:image\/(?:png|jpeg|gif|webp)|application\/pdf)$/

type Reader = Pick<Step, 'readAttachment'>
export type AttachmentParts = ReadonlyMap<Attachment, TextPart | FilePart>

const labelOf = (attachment: Attachment): string =>
  `${named(attachment.name ?? 'a file')} (${inert(plainTypeOf(attachment))})`

export const leftOut = (attachment: Attachment): string => `[Attached, and no longer shown: ${labelOf(attachment)}]`

/** Each attachment of these entries, as a model takes it. */
export async function attachmentParts(history: readonly HistoryEntry[], reader: Reader): Promise<AttachmentParts> {
  const parts = new Map<Attachment, TextPart | FilePart>()
  for (const entry of history) {
    if (entry.type !== 'message') continue
    for (const attachment of entry.attachments)
      parts.set(attachment, await attachmentPart(attachment, entry.role, reader))
  }
  return parts
}

export async function attachmentText(attachment: Attachment, from: Role, reader: Reader): Promise<string> {
  const content = isStoredText(attachment) ? await reader.readAttachment(attachment) : undefined
  if (content) {
    const { text, doubt } = decode(content)
    const caveat = doubt
      ? `. Don't guess at what shows as ${UNREADABLE}. If it matters, tell the sender: ${doubt}.`
      : ''
    return `[Attached: ${labelOf(attachment)}${caveat}]\n${wordsOf(from, text)}`
  }
  const address = /^https?:/i.test(attachment.url) ? ` It is at ${inert(attachment.url)}` : ''
  return `[Attached, but you cannot see it: ${labelOf(attachment)}.${address}]`
}

/** We never fetch an address: that is left to the provider. */
async function attachmentPart(attachment: Attachment, from: Role, reader: Reader): Promise<TextPart | FilePart> {
  const mediaType = plainTypeOf(attachment)
  if (SEEN_BY_MODELS.test(mediaType)) {
    const data = /^https?:/i.test(attachment.url) ? URL.parse(attachment.url) : await base64Of(attachment, reader)
    if (data) return { type: 'file', mediaType, filename: attachment.name, data }
  }
  return { type: 'text', text: await attachmentText(attachment, from, reader) }
}

/** Given bytes, the AI SDK encodes them in JavaScript, which is many times slower. */
async function base64Of(attachment: Attachment, reader: Reader): Promise<string | undefined> {
  const content = await reader.readAttachment(attachment)
  return content && Buffer.from(content.buffer, content.byteOffset, content.byteLength).toString('base64')
}
