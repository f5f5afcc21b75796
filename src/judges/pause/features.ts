import type { TimedText } from '../../runtime/agent/judges.ts'
import { gapInBurst, habitsOf, logRatio } from './pace.ts'

/** Named numbers. One that is absent is 0. */
export type Features = Map<string, number>

/** Only the two ends of a long message are read. */
const END_CHARACTERS = 150
const MENTION = /(?<!\S)@\S+/g
const WORD = /[\p{L}\p{N}]+/gu

const SHAPES = Object.entries({
  'ends with ?': /\?\W{0,3}$/,
  'ends with .': /[^.]\.$/,
  'ends with !': /!$/,
  'ends with ...': /(?:\.\.|…)$/,
  'ends with : , or -': /[:,;-]$/,
  'ends with a smiley': /(?:[:;]-?[)(DPp]|:\w+:|\p{Extended_Pictographic})$/u,
  'ends with *': /\*$/,
  'has a question': /\?(?:\s|$)/,
  'has a comma': /, /,
  'has two sentences': /[.!?] +\S/,
  'has a link': /https?:\/\//,
  'has code': /`/,
  'has two lines': /\n/,
  'starts in upper case': /^\p{Lu}/u,
  'is only an interjection':
    /^(?:o+h+|a+h+|h+m+|u+[hm]+|(?:ha|he)+h?|lo+l|wow|oops|well|so|hey|hi|wait|yeah?|yes|yep|yup|no|nope|ok(?:ay)?|right|sorry)\W*$/i,
  'asks without ?': /^(?:what|how|why|where|who|which|(?:can|could|do|did|are|have) (?:you|u|i|we))\b[^?]*$/i,
  'says thanks': /\b(?:thanks?|thx|ty)\b/i,
  'breaks off': /\b(?:and|but|so|or|because|the|an?|to|of|with|for|if|like|is|my)$/i,
})

const POSITIONS = 3

/** What the pause judge knows of the last message: its author's habits, its text, and its place in the conversation. */
export function featuresOf(messages: readonly TimedText[], last: TimedText): Features {
  const features: Features = habitsOf(last.author, messages).set('always', 1)
  addText(features, endsOf(last.text))
  addPlace(features, messages, last)
  return features
}

function addText(features: Features, ends: string): void {
  const text = ends.replace(MENTION, '').trim()
  const words = text.toLowerCase().replace(/['’]/g, '').match(WORD) ?? []
  const length = logRatio(text.length, 40, 2)
  features.set('length', length).set('length above 40', Math.max(0, length))
  features.set('length below 12', Math.min(0, logRatio(text.length, 12, 2)))
  if (text !== ends) features.set('has a mention', 1)
  if (text !== ends && text === '') features.set('is only a mention', 1)
  for (const [name, shape] of SHAPES) if (shape.test(text)) features.set(name, 1)
  if (words.length > 0) features.set(`first word: ${words[0]}`, 1)
  if (words.length > 0) features.set(words.length > 1 ? `last word: ${words.at(-1)}` : 'is one word', 1)

  const cross = (name: string, value: number, habit: string): Features =>
    features.set(`${name} × ${habit}`, value * (features.get(habit) ?? 0))
  cross('length', length, 'follows up')
  cross('length', length, 'slow conversation')
  // From somebody who always closes their sentences, an open one says more.
  cross('open end', Number(/[\p{L}\p{N}]$/u.test(text)), 'closes sentences')
}

function addPlace(features: Features, messages: readonly TimedText[], last: TimedText): void {
  const recent = messages.slice(-POSITIONS - 1)
  const start = recent.findLastIndex(
    (message, index) => index < recent.length - 1 && gapInBurst(message, recent[index + 1]) === undefined,
  )
  const position = recent.length - start - 2
  features.set(`after ${position} in its burst`, 1).set('early in the conversation', 4 / (4 + messages.length))
  const previous = messages.at(-2)
  if (!previous) return
  const isReply = previous.author !== last.author
  const silence = logRatio(Math.min(last.at - previous.at, 600_000), 20_000, 1000)
  features.set(`time since ${isReply ? 'the other wrote' : position > 0 ? 'own message' : 'own burst'}`, silence)
  if (isReply) features.set('is a reply', 1)
  if (isReply && previous.text.slice(-END_CHARACTERS).includes('?')) features.set('answers a question', 1)
}

function endsOf(text: string): string {
  const ends =
    text.length > 2 * END_CHARACTERS ? `${text.slice(0, END_CHARACTERS)} ${text.slice(-END_CHARACTERS)}` : text
  return ends.trim()
}
