import type { Sentences } from '../extended-core.ts'
import type { Channel, IncomingMessage } from './channel.ts'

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

/** A sentence of ours, with its commands as the sender of this message has to type them. */
export const withCommandsFor = ({ commandPrefix = '/' }: IncomingMessage, sentence: string): string =>
  sentence.replace(/(?<!\S)\/(?=[a-z])/g, () => commandPrefix)
