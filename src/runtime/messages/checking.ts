import type { z } from 'zod'
import type { Config } from '../../config/index.ts'
import { refuse } from '../../core/errors.ts'
import type { ChannelBinding, Person, PersonInput } from '../../core/vocabulary.ts'
import { detach } from '../../stores/contents.ts'
import { isDataUrl } from '../../stores/data-urls.ts'
import type { Content } from '../../stores/store.ts'
import { type Environment, randomId } from '../environment.ts'
import { type MessageInput, messageInput, parseInput } from '../inputs.ts'
import { relayedFor, toPerson } from '../people/person.ts'

export interface Receipt {
  id: string
  number: number
  /** Whether this message had been accepted before. */
  duplicate: boolean
}

export interface Origin {
  channel?: ChannelBinding
  predecessorId?: string
  /** When the message was written, if it was heard only later. */
  sentMs?: number
  /** Whether it was written before the store was restored from a backup. It then pauses its session. */
  predatesRestore?: boolean
}

/** A link stays in the log and in memory, as a text does. They can have this much even where texts are kept shorter. */
const LINK_CHARS = 256 * 1024

export interface CheckedMessage extends z.output<typeof messageInput> {
  id: string
  by: Person
  /** Whether the session may already have a message with this id. */
  mayBeKnown: boolean
  /** What was taken out of its `data:` URLs. The attachments that have `bytes` refer to it. */
  contents: Content[]
}

export function checkMessage(env: Environment, input: MessageInput, sender: PersonInput): CheckedMessage {
  const message = checkContent(env.config.limits, input, sender)
  return { ...message, id: message.id ?? randomId(env, 3), mayBeKnown: message.id !== undefined }
}

/** Refuses a message that no session would accept. */
export function checkContent(
  limits: Config['limits'],
  input: MessageInput,
  sender: PersonInput,
): Omit<CheckedMessage, 'id' | 'mayBeKnown'> & { id?: string } {
  const by = toPerson(sender)
  // Counted first, so that a long list is not refused item by item.
  const count = Array.isArray(input?.attachments) ? input.attachments.length : 0
  if (count > limits.attachments)
    refuse('too_large', `A message can have ${limits.attachments} attachments at most, and this one has ${count}.`)
  const {
    id,
    author,
    text,
    attachments: sent,
    now,
    whileBusy,
    reportsTyping,
    internal,
  } = parseInput(messageInput, input)
  if (count === 0 && text.trim() === '') refuse('invalid_input', 'A message needs text or an attachment.')
  checkMessageSize(
    limits,
    text,
    sent.map(({ url }) => url.length),
  )
  const linkChars = sent.reduce((sum, { url }) => sum + (isDataUrl(url) ? 0 : url.length), 0)
  if (linkChars > Math.max(limits.textBytes, LINK_CHARS))
    refuse('too_large', `This message's links have ${linkChars} characters, which is more than a text can have.`)
  const { attachments, contents } = detach(sent.map(({ bytes, ...attachment }) => attachment))
  const malformed = attachments.findIndex(({ url }) => isDataUrl(url))
  if (malformed >= 0)
    refuse(
      'invalid_input',
      `attachments[${malformed}].url: expected data:TYPE;base64,CONTENT with valid base64, or data:TYPE,TEXT`,
    )
  return {
    id,
    by,
    author: relayedFor(by, author),
    internal,
    text,
    attachments,
    contents,
    now,
    whileBusy,
    reportsTyping,
  }
}

export function checkMessageSize(limits: Config['limits'], text: string, attachmentSizes: readonly number[]): void {
  const bytes = attachmentSizes.reduce((sum, size) => sum + size, checkTextSize(limits, text))
  if (bytes > limits.requestBytes)
    refuse('too_large', `A message can be ${limits.requestBytes} bytes at most, and this one is ${bytes}.`)
}

/** Gives the text's size in bytes, or refuses it. */
export function checkTextSize({ textBytes }: Config['limits'], text: string): number {
  const bytes = Buffer.byteLength(text)
  if (bytes > textBytes)
    refuse('too_large', `A text can be ${textBytes} bytes at most, and this one is ${bytes}. Send it in parts.`)
  return bytes
}
