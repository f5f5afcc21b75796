import { refuse } from '../core/errors.ts'
import type { Attachment, Message } from '../core/vocabulary.ts'

// Content that Turnwise holds has two names. An event has its reference, which names no session, so that a log can be
// copied to another. A view has its address, which names the message, since that decides who may read it.

const REFERENCE = /^attachment:([\da-f]{64})$/
const ADDRESS = /^\/v1\/sessions\/[^/]+\/messages\/([^/]+)\/attachments\/([\da-f]{64})$/
const OWN_URL = /^attachment:(?!\/\/)|^\/v1\/sessions\/[^/]+\/messages\/[^/]+\/attachments\//

export const referenceTo = (hash: string): string => `attachment:${hash}`

/** The path of the route that serves a content, below `/v1`. */
export const attachmentPath = (sessionId: string, messageId: string, hash: string): string =>
  `/sessions/${encodeURIComponent(sessionId)}/messages/${encodeURIComponent(messageId)}/attachments/${hash}`

/** The hash in a reference or an address. */
export const hashIn = (url: string): string | undefined => REFERENCE.exec(url)?.[1] ?? ADDRESS.exec(url)?.[2]

/** The hash in an attachment that somebody wants to read. */
export function requireHash(attachment: { url: string }): string {
  return (
    hashIn(String(attachment?.url)) ??
    refuse(
      'invalid_input',
      'Expected an attachment whose content Turnwise holds: one of a view or an event, with `bytes`.',
    )
  )
}

/** The hash of a stored attachment's content. Only Turnwise sets `bytes` there, so a look-alike `url` has none. */
export const heldHashOf = ({ url, bytes }: Attachment): string | undefined =>
  bytes === undefined ? undefined : hashIn(url)

/** Whether a URL is meant as a reference or an address, be it well-formed or not. */
export const isOwnUrl = (url: string): boolean => OWN_URL.test(url)

/** What an address names; undefined if it is malformed, or another session's. */
export function readAddress(sessionId: string, url: string): { messageId: string; hash: string } | undefined {
  const [, encodedId, hash] = ADDRESS.exec(url) ?? []
  if (!encodedId || !hash) return undefined
  try {
    const messageId = decodeURIComponent(encodedId)
    return url === `/v1${attachmentPath(sessionId, messageId, hash)}` ? { messageId, hash } : undefined
  } catch {
    return undefined
  }
}

/** A message's attachments as a view has them. */
export function addressed(
  sessionId: string,
  { id, attachments = [] }: Partial<Message> & { id: string },
): Attachment[] {
  return attachments.map((attachment) => {
    const hash = heldHashOf(attachment)
    return hash ? { ...attachment, url: `/v1${attachmentPath(sessionId, id, hash)}` } : attachment
  })
}
