import type { Root } from 'mdast'
import { STICKERS } from '../../core/notes.ts'

export const MARKER = '➕'
export const RULES = { line: '─'.repeat(14), dashes: '---' }
export const MOST_ADDENDA = 2
export const MOST_SENTENCES = 6

const EMOJI = /^\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier}|\u200D\p{Extended_Pictographic})*\s*/u
const ABBREVIATION = /\b(?:mr|mrs|ms|dr|prof|st|vs|etc|e\.g|i\.e|[ap]\.m|jan|feb|aug|sept?|oct|nov|dec)\./gi
const SENTENCE_END = /(?<![.!?])[.!?]+["'”’)\]*_]*\s+|[。！？]+/

/** The emoji that a paragraph starts with. */
export function stickersOf(paragraph: string): string[] {
  const first = EMOJI.exec(paragraph)?.[0] ?? ''
  const second = EMOJI.exec(paragraph.slice(first.length))?.[0] ?? ''
  return [first.trim(), second.trim()].filter(Boolean)
}

export const isKnownSticker = (emoji: string): boolean =>
  Object.values(STICKERS).some((sticker) => sticker.codePointAt(0) === emoji.codePointAt(0))

export function countSentences(paragraph: string): number {
  return paragraph
    .replace(ABBREVIATION, 'x')
    .split(SENTENCE_END)
    .filter((sentence) => /[\p{L}\p{N}]/u.test(sentence)).length
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object'
  } catch {
    return false
  }
}

/** A reply that is only JSON, code or a table may be read by a program, which an addendum would break. */
export function canCarryAddenda(markdown: string, tree: Root): boolean {
  const isData = (block: Root['children'][number]): boolean =>
    block.type === 'code' ||
    block.type === 'table' ||
    (block.type === 'paragraph' && block.children.every(({ type }) => type === 'inlineCode'))
  const lines = markdown.split('\n').filter((line) => line.trim() !== '')
  return !tree.children.every(isData) && !isJson(markdown) && !lines.every(isJson)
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
