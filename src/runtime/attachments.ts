import { unescape as percentDecode } from 'node:querystring'
import type { Attachment } from '../core/vocabulary.ts'
import type { Store } from '../stores/store.ts'

/** An attachment's content; undefined if it is only an address elsewhere. */
export async function readAttachment(
  _store: Store,
  _sessionId: string,
  { url }: Attachment,
): Promise<Uint8Array | undefined> {
  if (!/^data:/i.test(url)) return undefined
  const comma = url.indexOf(',')
  const body = url.slice(comma + 1)
  return /;base64$/i.test(url.slice(0, comma)) ? Buffer.from(body, 'base64') : Buffer.from(percentDecode(body))
}
