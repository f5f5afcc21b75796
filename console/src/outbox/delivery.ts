import { type Client, isTransient, type MessageView, TurnwiseError } from 'turnwise/client'
import type { Shelf } from '../app/shelf.ts'
import { withContent } from '../composer/kept-files.ts'
import type { Amendment, KeptMessage, UnsentCommand } from './commands.ts'

/** The session that a command is for. */
export interface SessionTarget {
  client: Client
  sessionId: string
  shelf: Shelf
  signal: AbortSignal
}

export async function sendMessage(
  { client, sessionId, shelf, signal }: SessionTarget,
  message: KeptMessage,
): Promise<void> {
  const loading = (message.attachments ?? []).map(async (kept) => {
    const attachment = await withContent(shelf, kept)
    if (!attachment) throw new Error(`This browser no longer has ${kept.name}. Remove it, and attach it again.`)
    return attachment
  })
  await client.send(sessionId, { ...message, attachments: await Promise.all(loading) }, signal)
}

export async function amend({ client, sessionId }: SessionTarget, amendment: Amendment): Promise<void> {
  const { messageId, text, release, withdraw } = amendment
  const live = client.follow(sessionId)
  if (withdraw) return client.withdraw(sessionId, messageId)
  if (text !== undefined) await live.edit(messageId, { text })
  else await live.cancelEdit(messageId)
  if (release) await client.release(sessionId, messageId, release)
}

/** Whether what the command asks for is so already, as when the answer to an earlier attempt was lost. */
export async function isDone(
  { client, sessionId }: SessionTarget,
  { message, amendment }: UnsentCommand,
): Promise<boolean> {
  const messageId = message?.id ?? amendment?.messageId
  if (messageId === undefined) return false
  const view = await client.view(sessionId).catch((error: unknown) => {
    if (isTransient(error) || !(error instanceof TurnwiseError)) throw error
  })
  const found = view?.messages.find(({ id }) => id === messageId)
  return found !== undefined && (!amendment || isAmended(found, amendment))
}

function isAmended(message: MessageView, { text = message.text, release, withdraw }: Amendment): boolean {
  if (withdraw) return message.state === 'withdrawn'
  return message.text === text && (!release || message.state === 'delivered')
}

/** Says what was not done, in front of the reason. */
export function describeSetback({ message, amendment }: UnsentCommand, reason: string): string {
  if (message) return `Your message was not sent. ${reason}`
  if (!amendment) return `The session was not stopped. ${reason}`
  if (amendment.text !== undefined) return `Your edit was not saved. ${reason} Its text is in the composer.`
  return `The message was not ${amendment.withdraw ? 'withdrawn' : 'sent now'}. ${reason}`
}
