import { withoutMentions } from '../core/language/phrases.ts'

/** Stands for code, a quotation or a pasted log: something was there, but the person didn't say it. */
export const PASTED = '¤'

const CONTROL_C = /^\^C$/
const FENCED = /(```|~~~).*?(?:\1|$)/gs
const QUOTED_LINE = /^ {0,3}>.*$/gm
const QUOTED = /`[^`\n]*`|"[^"\n]{0,200}"|[“„«「‘][^\n“”»」’]{0,200}[“”»」’]|(?<!\S)'[^'\n]{1,80}'(?!\w)/g
const LOG_LINE =
  /^(?:\[?\d{2,4}[-/:]\d\d[-/:]\d|\[\w+\]|\$ |(?: {4}|\t) *\S| +at |(?:TRACE|DEBUG|INFO|WARN|WARNING|ERROR|FATAL)\b|\w*(?:Error|Exception):|npm ERR|Traceback ).*$/gm
/** `stop()`, `--abort`, `stop = true`, `wait;` */
const CODE = /(?<![\w-])(?:--?[a-z][\w-]*|\w+(?:\(| ?=| ?\{|;$))/gm

/** Latin, Hebrew and Arabic accents, the emoji selector, invisible marks and apostrophes. */
const ACCENTS = /[\u0300-\u036f]|[\u0591-\u05c7]|[\u064b-\u065f]|\ufe0f|\p{Cf}|[\u0640'’ʼ·]/gu
const ASCII = /^\p{ASCII}*$/u
/** Single characters that spell out to whole phrases. */
const LIGATURES = /[\u3300-\u33ff\ufdf0-\ufdff]/g
const PLAIN_LETTERS: Record<string, string> = { ı: 'i', ł: 'l', ß: 'ss', ى: 'ي', ی: 'ي', ک: 'ك' }
const SPECIAL_LETTERS = /[ıłßىیک]/g
const DRAWN_OUT = /([a-zа-я])\1{2,}/g
/** A word keeps its inner marks, so that `stop.sh` and `wait-list` are not `stop` and `wait`. */
const TOKEN = /[\p{L}\p{M}\p{N}]+(?:[._/:-][\p{L}\p{N}]+)*|[¤?؟,.!;\n—–。、،।-]|\p{Extended_Pictographic}/gu
const BREAK = /^[,.!;\n—–。、،।-]$/

/** Without case, accents or apostrophes, which people leave out as they please. */
export function fold(text: string): string {
  if (ASCII.test(text)) return text.toLowerCase().replaceAll("'", '')
  const unaccented = text.replace(LIGATURES, ' ').normalize('NFKD').toLowerCase().replace(ACCENTS, '')
  return unaccented.replace(SPECIAL_LETTERS, (letter) => PLAIN_LETTERS[letter] ?? letter)
}

/** What the person says in their own voice. Lines that quote an earlier message leave no trace. */
export function ownVoice(text: string): string {
  const unquoted = text.replace(CONTROL_C, 'ctrl-c').replace(FENCED, ` ${PASTED} `).replace(QUOTED_LINE, '').trim()
  return withoutMentions(unquoted.replace(LOG_LINE, PASTED).replace(QUOTED, ` ${PASTED} `).replace(CODE, ` ${PASTED} `))
}

/**
 * The form that the vocabularies match: folded words, each followed by a space. A break between clauses is the word
 * `,` (`.` if it ends a sentence), and a question mark is `?`.
 */
export function toWords(text: string): string {
  const tokens = fold(text).replace(DRAWN_OUT, '$1').match(TOKEN) ?? []
  return tokens.length === 0 ? '' : `${tokens.map(markOf).join(' ')} `
}

function markOf(token: string): string {
  if (!BREAK.test(token)) return token === '؟' ? '?' : token
  return '.!\n。।'.includes(token) ? '.' : ','
}

/** Phrases are written as patterns with commas between them. The first that fits is taken, so longer ones go first. */
export const oneOf = (phrases: string): string => `(?:${phrases.trim().split(/,\s+/).join('|')})`

export const startingWith = (phrases: string): RegExp => new RegExp(`^${oneOf(phrases)} `)

export const containing = (phrases: string): RegExp => new RegExp(`(?:^| )${oneOf(phrases)} `)

/** What is left when `start` has been taken off as often as it fits. It never goes back, so it takes linear time. */
export function after(start: RegExp, words: string): string {
  let rest = words
  for (let match = start.exec(rest); match; match = start.exec(rest)) rest = rest.slice(match[0].length)
  return rest
}

/** The words one by one, without marks, and with `report.pdf` as two. */
export const listOf = (words: string): string[] => words.match(/[\p{L}\p{M}\p{N}]+/gu) ?? []
