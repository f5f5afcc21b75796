import { STICKERS } from '../extension/notes.ts'

export const MARKER = '➕'
export const RULES = { line: '─'.repeat(14), dashes: '---' }
export const MOST_ADDENDA = 2
export const MOST_SENTENCES = 6

export const MESSAGES = {
  'marker-line': 'A line with only ➕ must follow the rule.',
  'rule-line': 'The marker must follow a rule of 12 to 16 ─, or ---.',
  'blank-before': 'A blank line must come before the rule.',
  'blank-after': 'A blank line must follow the marker.',
  'one-paragraph': 'An addendum is one paragraph, and only another addendum may follow it.',
  'sentence-count': 'An addendum has two to six sentences.',
  sticker: 'An addendum starts with one of the stickers at most.',
  'too-many': 'A reply has two addenda at most.',
  'inside-code': 'An addendum is never inside code.',
  'inside-table': 'An addendum is never inside a table.',
  'no-prose': 'A reply that is empty, or only JSON, code or a table, gets no addendum.',
  repeat: 'An addendum never repeats what stands before it.',
  'ends-with-question': 'A reply never ends with a question.',
}

const EMOJI = /^\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier}|\u200D\p{Extended_Pictographic})*\s*/u
/** Full stops that end no sentence. */
const NO_END = [
  /\b(?:mr|mrs|ms|dr|prof|st|vs|e\.g|i\.e)\./gi,
  // Initials before a name.
  /\b(?:\p{Lu}\. ?){2,}(?=\p{Lu}\p{Ll})/gu,
  // An ellipsis, or an abbreviation that may end a sentence, where the sentence goes on.
  /(?:\.\.|\b(?:\p{L}\.\p{L}|etc|approx|Jan|Feb|Mar|Apr|Ju[nl]|Aug|Sept?|Oct|Nov|Dec))\.(?=\s+[\p{Ll}\d])/gu,
]
const SENTENCE_END = /(?<![.!?])[.!?]+["'”’»)\]*_]*\s+|[。！？।؟۔]+/

/** The emoji that a paragraph starts with. */
export function stickersOf(paragraph: string): string[] {
  const first = EMOJI.exec(paragraph)?.[0] ?? ''
  const second = EMOJI.exec(paragraph.slice(first.length))?.[0] ?? ''
  return [first.trim(), second.trim()].filter(Boolean)
}

export const isKnownSticker = (emoji: string): boolean =>
  Object.values(STICKERS).some((sticker) => sticker.codePointAt(0) === emoji.codePointAt(0))

export function countSentences(paragraph: string): number {
  return NO_END.reduce((text, stop) => text.replace(stop, 'x'), paragraph)
    .split(SENTENCE_END)
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence)).length
}

const RUN_WORDS = 4
const REPEATED_SHARE = 0.8

const wordsIn = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []

/** Whether nearly all of a paragraph's runs of words stand in the earlier text. */
export function repeats(paragraph: string, earlier: string): boolean {
  const words = wordsIn(paragraph)
  if (words.length === 0) return false
  const known = ` ${wordsIn(earlier).join(' ')} `
  const runs = Array.from({ length: Math.max(1, words.length - RUN_WORDS + 1) }, (_, start) =>
    words.slice(start, start + RUN_WORDS).join(' '),
  )
  return runs.filter((run) => known.includes(` ${run} `)).length >= runs.length * REPEATED_SHARE
}
