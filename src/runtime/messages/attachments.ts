import { refuse } from '../../core/errors.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Attachment, Person } from '../../core/vocabulary.ts'
import { requireContent } from '../../stores/contents.ts'
import { decodeDataUrl, encodeDataUrl } from '../../stores/data-urls.ts'
import type { Store } from '../../stores/store.ts'
import { hashIn, heldHashOf } from '../../view/attachment-urls.ts'
import { Projection } from '../../view/audience/projection.ts'
import type { Environment } from '../environment.ts'

const LIGHT_BYTES = 16 * 1024

interface Address {
  messageId: string
  hash: string
}

/** An attachment's content; undefined if it is only an address elsewhere. */
export async function readAttachment(
  store: Store,
  sessionId: string,
  { url }: Attachment,
): Promise<Uint8Array | undefined> {
  const hash = hashIn(url)
  return hash ? requireContent(store, sessionId, hash) : decodeDataUrl(url)
}

/** Stored attachments with their content back in `data:` URLs. */
export function inlined(
  { store, pacer }: Pick<Environment, 'store' | 'pacer'>,
  sessionId: string,
  attachments: readonly Attachment[],
): Promise<Attachment[]> {
  return Promise.all(
    attachments.map(async (attachment) => {
      const hash = heldHashOf(attachment)
      if (!hash) return attachment
      if ((attachment.bytes ?? 0) > LIGHT_BYTES) await pacer.turn()
      return { ...attachment, url: encodeDataUrl(attachment.mediaType, await requireContent(store, sessionId, hash)) }
    }),
  )
}

/** A message's stored attachments, as far as this reader may see them; undefined if they see no such message. */
export async function attachmentsOf(
  store: Store,
  state: SessionState,
  messageId: string,
  reader: Person,
): Promise<Attachment[] | undefined> {
  const sessionId = state.id
  const seq = await store.findMessage(sessionId, messageId)
  const [stored] = seq === undefined ? [] : await store.read(sessionId, seq - 1, 1)
  const event = stored && new Projection(reader, state).event(stored)
  return event?.type === 'message_received' ? (event.attachments ?? []) : undefined
}

export async function findAttachment(
  store: Store,
  state: SessionState,
  { messageId, hash }: Address,
  reader: Person,
): Promise<Attachment | undefined> {
  const attachments = await attachmentsOf(store, state, messageId, reader)
  return attachments?.find((attachment) => heldHashOf(attachment) === hash)
}

/** The refusal is the same for what is hidden as for what is missing. */
export async function requireAttachment(...query: Parameters<typeof findAttachment>): Promise<Attachment> {
  return (await findAttachment(...query)) ?? refuse('not_found', 'There is no such attachment in this session.')
}
