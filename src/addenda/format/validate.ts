import type { Nodes } from 'mdast'
import { endsWithQuestion } from '../closing.ts'
import {
  countSentences,
  isKnownSticker,
  MESSAGES,
  MOST_ADDENDA,
  MOST_SENTENCES,
  repeats,
  stickersOf,
} from './contract.ts'
import { canCarryAddenda } from './data.ts'
import { parseMarkdown, wordsOf } from './markdown.ts'
import { isRule, type Marker, markersIn } from './markers.ts'
import { LINE_END, openFence, openHtml } from './open-blocks.ts'

export interface Violation {
  rule: keyof typeof MESSAGES
  /** Counted from 1. */
  line: number
  severity: 'error' | 'warning'
  message: string
}

const violation = (rule: Violation['rule'], index: number, severity: Violation['severity'] = 'error'): Violation => ({
  rule,
  line: index + 1,
  severity,
  message: MESSAGES[rule],
})

const isBlank = (line = ''): boolean => line.trim() === ''

/** How a reply breaks the format of addenda, in the order of its lines. */
export function validateReply(markdown: string): Violation[] {
  const lines = markdown.split(LINE_END)
  const found = checkAddenda(markdown, lines)
  if (endsWithQuestion(markdown)) {
    const lastLine = lines.findLastIndex((line) => !isBlank(line))
    found.push(violation('ends-with-question', lastLine))
  }
  return found.sort((a, b) => a.line - b.line)
}

export const errorsIn = (markdown: string): Violation[] =>
  validateReply(markdown).filter(({ severity }) => severity === 'error')

function checkAddenda(markdown: string, lines: string[]): Violation[] {
  const found: Violation[] = []
  const placed: Marker[] = []
  for (const marker of markersIn(markdown, lines)) {
    const { block, standsAlone, start, index } = marker
    if (!block && standsAlone) placed.push(marker)
    else if (!block) found.push(violation('marker-line', index))
    else if (standsAlone && start < index) found.push(misplaced(markdown, block, index))
  }
  const first = placed[0]
  if (!first) return found

  const main = lines.slice(0, first.start).join('\n').trimEnd()
  if (!canCarryAddenda(main, parseMarkdown(main))) found.push(violation('no-prose', first.start))
  for (const [index, { start, index: marker }] of placed.entries()) {
    if (index === MOST_ADDENDA) return [...found, violation('too-many', start)]
    if (!isRule(lines[marker - 1])) found.push(violation('rule-line', start))
    if (!isBlank(lines[start - 1])) found.push(violation('blank-before', start))
    if (!isBlank(lines[marker + 1])) found.push(violation('blank-after', marker + 1))
    const body = lines.slice(marker + 1, placed[index + 1]?.start)
    const firstLine = marker + 1 + body.findIndex((line) => !isBlank(line))
    found.push(...checkParagraph(body.join('\n').replace(/^\n/, ''), lines.slice(0, start).join('\n'), firstLine))
  }
  return found
}

/** A closed block may hold an example of the format. An open one has swallowed an addendum. */
function misplaced(markdown: string, block: Nodes, marker: number): Violation {
  if (block.type === 'table') return violation('inside-table', marker)
  const isOpen = block.type === 'code' ? openFence(markdown, block) : block.type === 'html' && openHtml(block)
  return violation('inside-code', marker, isOpen ? 'error' : 'warning')
}

export function checkParagraph(body: string, earlier: string, line = 0): Violation[] {
  const [paragraph, ...more] = parseMarkdown(body).children
  if (paragraph?.type !== 'paragraph' || more.length > 0) return [violation('one-paragraph', line)]
  const words = wordsOf(paragraph)
  const sentences = countSentences(words)
  const stickers = stickersOf(words)
  const found: Violation[] = []
  if (sentences === 1) found.push(violation('sentence-count', line, 'warning'))
  if (sentences === 0 || sentences > MOST_SENTENCES) found.push(violation('sentence-count', line))
  if (stickers.length > 1) found.push(violation('sticker', line))
  else if (!stickers.every(isKnownSticker)) found.push(violation('sticker', line, 'warning'))
  if (repeats(words, earlier)) found.push(violation('repeat', line))
  return found
}
