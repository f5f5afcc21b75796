import type { MessageView } from 'turnwise/client'
import type { Server } from '../app/context.ts'
import { freshId } from '../app/plain-http.ts'
import type { Attachment, KeptAttachment } from '../composer/kept-files.ts'
import { messageOf } from '../ui/refusal.tsx'

/** A message of the turn that a fork leaves behind, as it is to be sent there. */
export type Carried = Pick<MessageView, 'id' | 'text' | 'attachments'>

function toDataUrl(blob: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader()
    reader.onload = () => resolve(String(reader.result))
    reader.onerror = () => reject(reader.error)
    reader.readAsDataURL(blob)
  })
}

/** Gives the messages with the content of their attachments, which a fork does not have. */
export function withContents({ client }: Server, sessionId: string, messages: Carried[]): Promise<Carried[]> {
  async function read(messageId: string, { bytes, ...attachment }: Attachment): Promise<Attachment> {
    if (bytes === undefined) return attachment
    const content = await client.readAttachment(sessionId, messageId, attachment).catch((error: unknown) => {
      throw new Error(`${attachment.name ?? 'An attachment'} could not be read. ${messageOf(error)}`)
    })
    return { ...attachment, url: await toDataUrl(new Blob([content], { type: attachment.mediaType })) }
  }
  return Promise.all(
    messages.map(async (message) => ({
      ...message,
      attachments: await Promise.all(message.attachments.map((attachment) => read(message.id, attachment))),
    })),
  )
}

/** Sends them as one batch, by way of the outbox, so that an outage from here on loses nothing. */
export async function sendInFork({ shelf, outbox }: Server, forkId: string, messages: Carried[]): Promise<void> {
  async function keep(attachment: Attachment): Promise<KeptAttachment> {
    if (!attachment.url.startsWith('data:')) return attachment
    const file = { id: freshId(), urlChars: attachment.url.length }
    await shelf.ofSession(forkId).saveFile(file.id, Promise.resolve(attachment.url))
    return { ...attachment, url: '', file }
  }
  const kept = await Promise.all(
    messages.map(async ({ text, attachments }) => ({ text, attachments: await Promise.all(attachments.map(keep)) })),
  )
  for (const message of kept) outbox.send(forkId, { ...message, now: message === kept.at(-1) }, { isOpening: false })
}
