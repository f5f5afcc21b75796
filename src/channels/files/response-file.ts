const STAMP = /(\d{4})[-–‑_]?(\d\d)[-–‑_]?(\d\d)[T_ -]?(\d\d)[:.-]?(\d\d)[:.-]?(\d\d)/i
/** `**From**: x`, `**From:** x`, `From: x`, also in a list or a quote. */
const FIELD = /^[\s>*_+-]*(from|timestamp|question[\s_-]*id)[*_\s]*[:=:][*_\s]*(.*)$/i
const TITLE = /^[\s#*_]*(?:response|pending question)[\s#*_:]*$/i
const RULE = /^\s*(?:[=_*-]{3,}|[=-]{2}|```\w*|~~~)\s*$/
const LABELS = ['response', 'from', 'timestamp', 'question id', 'answer', 'additional context']

/** `## Answer`, `**Answer**`, `Answer` alone, or `Answer: B` with its text. */
const headingOf = (names: string): RegExp =>
  new RegExp(`^(?:\\s*#+[\\s*_]*|[\\s>*_+-]*)(?:${names})(?:[\\s#*_]*$|[*_]*\\s*[::](?:[*_]{1,2}(?=\\s|$))?(.*))`, 'i')

const ANSWER = headingOf('(?:my |your )?answer')
const ANSWER_ON_ONE_LINE = /^\s*#+\s*answer\s+[—–-]?\s*(\S.*)$/i
const ADDITIONAL = headingOf('additional context(?: \\(optional\\))?')
const QUESTION_SECTION = /^\s*#+\s*(?:question|options|context|how to respond)\s*$/i

export function findStamp(text: string): string | undefined {
  const [, year, month, day, hour, minute, second] = STAMP.exec(text) ?? []
  return year && `${year}-${month}-${day}T${hour}${minute}${second}`
}

/** What the file's Question ID field says; undefined if it has none, or an empty one. */
export function questionIdOf(text: string): string | undefined {
  const lines = text.split('\n')
  const ids = lines.flatMap((line) => {
    const [, name = '', value = ''] = FIELD.exec(line.slice(0, 500)) ?? []
    return /^q/i.test(name) && value.trim() !== '' ? [value.trim()] : []
  })
  return ids[0]
}

/** The answer and any additional context; empty if there is no answer yet. `asked` is the question's own file. */
export function answerOf(text: string, asked = ''): string {
  if (asked.startsWith(text)) return ''
  const lines = withoutUnfinishedLine(
    text
      .replace(/^<!--[^\n]*-->$/gm, '')
      .trimEnd()
      .split('\n'),
  )
  const start = lines.findIndex((line) => opening(line) !== undefined)
  const end = lines.findIndex((line, index) => index > start && ADDITIONAL.test(line.slice(0, 500)))
  const main = lines.slice(start + 1, end < 0 ? undefined : end)
  const extra = end < 0 ? [] : [ADDITIONAL.exec(lines[end] ?? '')?.[1] ?? '', ...lines.slice(end + 1)]
  const answer = start < 0 ? unheaded(main, asked) : headed([opening(lines[start] ?? '') ?? '', ...main], asked)
  return answer && [answer, trimmed(extra)].filter(Boolean).join('\n\n')
}

/** Whether a response would have this line read as a heading. */
export const isHeading = (line: string): boolean => opening(line) !== undefined || ADDITIONAL.test(line.slice(0, 500))

/** What follows the Answer heading on its own line; undefined if this is no such heading. */
function opening(line: string): string | undefined {
  if (!/answer/i.test(line.slice(0, 40))) return undefined
  const match = ANSWER.exec(line) ?? ANSWER_ON_ONE_LINE.exec(line)
  return match ? (match[1] ?? '') : undefined
}

/** A file that is saved in pieces may end inside a heading or a field's name. */
function withoutUnfinishedLine(lines: string[]): string[] {
  const [, begun] = /^(?:#+ ?|\*\*?)([a-z ]*)$/i.exec(lines.at(-1) ?? '') ?? []
  const [, unclosed] = /^\*\*(from|timestamp|question id)\*{1,2}$/i.exec(lines.at(-1) ?? '') ?? []
  const isUnfinished =
    unclosed ?? (begun !== undefined && LABELS.some((label) => label.startsWith(begun.toLowerCase())))
  return isUnfinished ? lines.slice(0, -1) : lines
}

function headed(lines: string[], asked: string): string {
  // In a copy of the question, its own sections may follow the answer.
  const end = lines.findIndex((line) => QUESTION_SECTION.test(line) && asked.includes(line.trim()))
  const own = lines.slice(0, end < 0 ? undefined : end)
  const lastWritten = own.findLastIndex((line) => line.trim() !== '' && !FIELD.test(line.slice(0, 500)))
  return trimmed(own.slice(0, lastWritten + 1))
}

function unheaded(lines: string[], asked: string): string {
  const isCopy = lines.some(
    (line) => /^\W*(?:pending question|how to respond)\W*$/i.test(line) || QUESTION_SECTION.test(line),
  )
  const own = isCopy ? addedTo(asked, lines) : lines
  return trimmed(own.filter((line) => !TITLE.test(line.slice(0, 500)) && !FIELD.test(line.slice(0, 500))))
}

const wordsOf = (text: string): string[] => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []

/** The lines of a copy that the question doesn't have. Words are compared, since editors rewrap and restyle a text. */
function addedTo(asked: string, lines: string[]): string[] {
  const original = ` ${wordsOf(asked).join(' ')} `
  if (original.trim() === '') return []
  const asIs = new Set(asked.split('\n').map((line) => wordsOf(line).join(' ')))
  let position = 0
  return lines.filter((line) => {
    const words = wordsOf(line).join(' ')
    if (words === '' || original.startsWith(` ${words}`, position)) {
      if (words !== '') position += words.length + 1
      return false
    }
    // Lines may have been deleted, or damaged by an encoding, so a whole line or a long one is also looked for ahead.
    const ahead = asIs.has(words) || words.split(' ').length > 3 ? original.indexOf(` ${words} `, position) : -1
    if (ahead >= 0) position = ahead + words.length + 1
    return ahead < 0
  })
}

/** Without the blank lines, rules and fences around it. */
function trimmed(lines: string[]): string {
  const isText = (line: string): boolean => line.trim() !== '' && !RULE.test(line)
  const first = lines.findIndex(isText)
  const kept = first < 0 ? [] : lines.slice(first, lines.findLastIndex(isText) + 1)
  const leavesFenceOpen = kept.filter((line) => line.startsWith('```')).length % 2 === 1
  return (leavesFenceOpen ? lines : kept).join('\n').trim()
}
