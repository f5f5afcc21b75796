import { createHash } from 'node:crypto'
import { refuse } from '../core/errors.ts'
import type { Attachment } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import { referenceTo } from '../view/attachment-urls.ts'
import { decodeDataUrl } from './data-urls.ts'
import { itemsOf } from './json-bytes.ts'
import type { Content, Store } from './store.ts'

const END_OF_ARRAY = 0x5d

/** Takes the content out of `data:` URLs, and leaves references in their place. Other attachments stay as they are. */
export function detach(inline: readonly Attachment[]): { attachments: Attachment[]; contents: Content[] } {
  const contents: Content[] = []
  const attachments = inline.map((attachment) => {
    const data = decodeDataUrl(attachment.url)
    if (!data) return attachment
    const hash = createHash('sha256').update(data).digest('hex')
    contents.push({ hash, data })
    return { ...attachment, url: referenceTo(hash), bytes: data.length }
  })
  return { attachments, contents }
}

/** The part of an event that lists attachments, if it has one. */
export function carrierOf(event: SessionEvent): { attachments?: Attachment[] } | undefined {
  if (event.type === 'message_received') return event
  return event.type === 'message_released' ? event.message : undefined
}

/** Every stored row of events that has an attachment holds this text. Inside a string its quotes would be escaped. */
export const ATTACHMENTS_MARK = '"attachments":[{'

/**
 * A row of events of format 1 as format 2 has it, with the contents that have left it. A row can be larger than the
 * heap, so it is parsed one event at a time. A damaged one has no contents, and stays as it is.
 */
export function detachFromRow(row: Buffer): { json: string; contents: Content[] } {
  const moved: Content[] = []
  try {
    const events = itemsOf(row).map((item) => {
      const event: SessionEvent = JSON.parse(item.toString())
      const carrier = carrierOf(event)
      if (!carrier?.attachments) return event
      const { attachments, contents } = detach(carrier.attachments)
      carrier.attachments = attachments
      moved.push(...contents)
      return event
    })
    return { json: JSON.stringify(events), contents: row.at(-1) === END_OF_ARRAY ? moved : [] }
  } catch {
    return { json: '', contents: [] }
  }
}

/** A content that an event refers to, and that the store must therefore have. */
export async function requireContent(store: Store, sessionId: string, hash: string): Promise<Uint8Array> {
  const content = await store.readContent(sessionId, hash)
  return content ?? refuse('not_found', `The session "${sessionId}" has no attachment with the hash ${hash}.`)
}
