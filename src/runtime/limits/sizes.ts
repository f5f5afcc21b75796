import type { Attachment } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'

const BYTES_PER_VALUE = 16
const KEPT_CHARS = 500
/** JSON writes some characters as six bytes, which matters only in a long text. */
const MEASURED_FROM_CHARS = 1000
const UNPLAIN = /[^ -~]/

/** About how many bytes it takes as JSON. */
export function sizeOf(value: unknown): number {
  if (typeof value === 'string') {
    const isPlain = value.length < MEASURED_FROM_CHARS || !UNPLAIN.test(value)
    return BYTES_PER_VALUE + (isPlain ? value.length : Buffer.byteLength(JSON.stringify(value)))
  }
  if (typeof value !== 'object' || value === null) return BYTES_PER_VALUE
  let bytes = 0
  for (const each of Object.values(value)) bytes += sizeOf(each)
  return bytes
}

/** A mere slice would keep the whole text in memory. */
export const copyOf = (slice: string): string => Buffer.from(slice).toString()

export function shortText(text: string, keptChars = KEPT_CHARS): string {
  if (text.length <= 2 * keptChars) return text
  return `${copyOf(text.slice(0, keptChars))}\n[… ${text.length - keptChars} characters left out …]`
}

interface Written {
  id: string
  text: string
  attachments?: Attachment[]
}

/** The message's text and attachments that an event carries, if it does. */
export function writtenIn(event: SessionEvent): Written | undefined {
  if (event.type === 'message_received' || event.type === 'message_edited') return event
  return event.type === 'message_released' ? event.message : undefined
}

/** Cuts a message's long text and links, in an event that has just been read and is nobody else's. */
export function shorten(event: SessionEvent, keptChars?: number): boolean {
  const written = writtenIn(event)
  if (!written) return false
  const cut = (text: string): string => shortText(text, keptChars)
  const texts = [written.text, ...(written.attachments ?? []).map(({ url }) => url)]
  written.text = cut(written.text)
  for (const attachment of written.attachments ?? []) attachment.url = cut(attachment.url)
  return texts.some((text) => cut(text) !== text)
}
