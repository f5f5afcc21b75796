import { firstBlocks, parseMarkdown, walk, wordsOf } from '../format/markdown.ts'

/** Of a longer text only the start is read, so that a paste cannot hold up a reply. */
export const MOST_READ_CHARS = 8000
const MOST_READ_LINES = 200

/** Stands for code or a quotation in a sentence. It is no word, so it gives no topic. */
const GAP = '…'

const MAY_BE_MARKUP = /[`*_[<>|~\\&#]|^(?: {4}|\t|\s*[-+\d])/m
const QUOTATION =
  /"[^"]{12,400}"|[“„][^”“]{12,}[”“]|«[^»]{12,}»|(?<=^|[\s:])['‘](?:[^\n'’]|['’](?=\p{L})){12,}['’](?=$|[\s.,!?])/gu
const NOISE = /(?<=^|\s)(?::[\w+-]+:|[:;]-?[()DPp]|\^\^|xD)(?=$|[\s.,!?])|^(?:@[\w-]+[,:]?\s*)+/g
/** A mention would ping somebody when quoted, and the tagger is slow on what no word is as long as. */
const UNQUOTABLE = /(?<=\s)@[\w-]+|\S{60,}/g
const TIMES_SIGN = /(?<=\d)\*(?=\d)/g
const ADDRESS = /\b(?:https?:\/\/|www\.)\S+/g
const FORWARDED = /^(?:-+ ?(?:original|forwarded) message|begin forwarded|on .{5,80} wrote:|from: )/im
const INTRODUCES_PASTE =
  /\b(?:translate|proofread|rewrite|rephrase|summari[sz]e|wrote|says|said|here(?: is|['’]s) (?:the|an?|his|her|their) (?:e-?mail|message|letter|text))\b[^.:\n]{0,50}:(?!\d)|^(?:translate|proofread|rewrite|rephrase|summari[sz]e) (?:this|the following)\b.{0,40}\n/i
const MACHINE_LINE = new RegExp(
  [
    /^\W*(?:\d{4}-\d\d-\d\d[T ]\d|(?:\w{3} +\d+ )?\d\d:\d\d:\d\d|(?:ERROR|WARN(?:ING)?|INFO|DEBUG|FATAL|TRACE)\b)/,
    /^\s*(?:\/\/|\/\*|# |\$ |-- |at \S+ \(|npm ERR|[{<])/,
    /(?:Error|Exception):|\.\w+:\d+|[{};]\s*$|=>|==|\w\(\)|\w = \S/,
  ]
    .map(({ source }) => source)
    .join('|'),
)

function paragraphsOf(markdown: string): string[] {
  if (!MAY_BE_MARKUP.test(markdown)) return [markdown]
  const nodes = walk(parseMarkdown(markdown), ({ type }) => type === 'root' || type === 'list' || type === 'listItem')
  return [...nodes].filter(({ type }) => type === 'paragraph').map((paragraph) => wordsOf(paragraph, GAP))
}

/** The lines that somebody wrote in their own voice: no code, logs, tables, quotes or pasted text. */
export function proseOf(markdown: string): string[] {
  const [own = ''] = firstBlocks(markdown.slice(0, MOST_READ_CHARS), MOST_READ_LINES).normalize().split(FORWARDED, 1)
  const [beforePaste = ''] = own.split(INTRODUCES_PASTE, 1)
  return paragraphsOf(beforePaste.replace(TIMES_SIGN, '×'))
    .flatMap((paragraph) => paragraph.replace(QUOTATION, GAP).split(/[\r\n]+/))
    .filter((line) => !MACHINE_LINE.test(line))
    .map((line) => line.replace(ADDRESS, GAP).replace(NOISE, '').replace(UNQUOTABLE, GAP).replace(/\s+/g, ' ').trim())
    .filter((line) => /\p{L}/u.test(line))
}
