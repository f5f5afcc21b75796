import { fill } from '../../core/language/sentences.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import type { Sentences } from '../../extended-core.ts'
import type { MessageView } from '../../view/types.ts'
import type { Card, Channel } from '../channel.ts'
import { clipped } from '../toolkit/split.ts'

const HINTS = {
  question: ['answerByReply', 'answerByQuote'],
  approval: ['approveByReply', 'approveByQuote'],
  take_over: ['takeOverByReply', 'takeOverByQuote'],
  pause: ['resumeByReply', 'resumeByQuote'],
} as const

/** How to settle a card in words: in its thread, or where it has none, by quoting it. */
export function replyHint(words: Sentences, { threads }: Channel, kind: keyof typeof HINTS): string {
  const [inThread, byQuote] = HINTS[kind]
  return words[threads === false ? byQuote : inThread]
}

/** A card that is too large cannot be approved, and a participant must not be able to make it so by writing. */
const MOST_SAID = 5
const SAID_BYTES = 600

/** What the runtime keeps needs a token to fetch, so only an outside address is given. */
export function attachmentLine(words: Sentences, { name, mediaType, url }: Attachment): string {
  const line = fill(words.attached, { name: name || mediaType })
  return /^https?:\/\//i.test(url) ? `${line} ${url}` : line
}

/** The last few of these messages, as a card's details. */
export function quotesOf(words: Sentences, label: string, messages: readonly MessageView[]): Card['details'] {
  const texts = messages.slice(-MOST_SAID).map((message) => {
    const files = message.attachments.map((attachment) => attachmentLine(words, attachment))
    const said = [message.text, ...files].filter(Boolean).join('\n')
    return clipped(`${message.author}: ${said}`, SAID_BYTES)
  })
  const count = messages.length - texts.length
  if (count > 0) texts.unshift(fill(words.cardSaidEarlier, { count }))
  return texts.map((text) => ({ label, text }))
}
