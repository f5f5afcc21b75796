import { refuse } from '../../core/errors.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import { isOwnUrl, readAddress } from '../../view/attachment-urls.ts'
import type { Session } from '../sessions/session.ts'
import { findAttachment } from './attachments.ts'
import { type CheckedMessage, checkMessageSize } from './checking.ts'

/** Whether it claims to be content that the session has already. */
export const isSentOn = ({ url, bytes }: Attachment): boolean => bytes === undefined && isOwnUrl(url)

/** Turns addresses from the session's view back into references. Nobody can send on what they may not read. */
export async function resolveAddresses(
  { env, id, committed }: Session,
  { by, text, attachments }: CheckedMessage,
): Promise<Attachment[]> {
  const resolved = await Promise.all(
    attachments.map(async (attachment, index) => {
      if (!isSentOn(attachment)) return attachment
      const address = readAddress(id, attachment.url)
      const found = address && (await findAttachment(env.store, committed, address, by))
      if (found) return { ...attachment, url: found.url, bytes: found.bytes }
      return refuse(
        'invalid_input',
        `attachments[${index}].url: this session's view has no such address. Send the content as a data: URL.`,
      )
    }),
  )
  // A step gets all of it in memory, however short the addresses were.
  checkMessageSize(
    env.config.limits,
    text,
    resolved.map(({ url, bytes }) => bytes ?? url.length),
  )
  return resolved
}
