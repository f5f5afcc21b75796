import { addedTo, isCopy } from './copies.ts'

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
const REPLY_LABEL = /^[\s#*_]*(?:response|reply)[*_]*:(?:[*_]{1,2}(?=\s))?/i
/** A title or a field that we don't know, such as `Date: Monday`. */
const OTHER_HEADER = /^\s*#|^[\s>*_+-]*[\w-]+[*_]*:/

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

/** The answer, then all else that was written; empty if there is no answer yet. `asked` is the question's own file. */
export function answerOf(text: string, asked = ''): string {
  if (asked.startsWith(text)) return ''
  const whole = withoutUnfinishedLine(
    text
      .replace(/^<!--[^\n]*-->$/gm, '')
      .trimEnd()
      .split('\n'),
  )
  const body = withoutHeader(whole)
  const lines = isCopy(whole) ? addedTo(withoutHeader(asked.split('\n')), body) : body
  const start = lines.findIndex((line) => opening(line) !== undefined)
  const end = lines.findIndex((line, index) => index > start && ADDITIONAL.test(line.slice(0, 500)))
  const main = lines.slice(start + 1, end < 0 ? undefined : end)
  const answer =
    start < 0 ? trimmed(main).replace(REPLY_LABEL, '').trim() : trimmed([opening(lines[start] ?? '') ?? '', ...main])
  const before = lines
    .slice(0, Math.max(0, start))
    .filter((line) => !OTHER_HEADER.test(line.slice(0, 100)) && !RULE.test(line))
  const after = end < 0 ? [] : [ADDITIONAL.exec(lines[end] ?? '')?.[1] ?? '', ...lines.slice(end + 1)]
  return answer && [answer, trimmed(before), trimmed(after)].filter(Boolean).join('\n\n')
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

/** Without titles and fields. A lone `From:` in the midst of an answer is part of it. */
function withoutHeader(lines: string[]): string[] {
  const written = [...lines.entries()].filter(([, line]) => line.trim() !== '')
  const startAt = (place: number): string => written[place]?.[1].slice(0, 500) ?? ''
  const isHeaderLike = (line: string): boolean => FIELD.test(line) || TITLE.test(line)
  const header = written.filter((_, place) => {
    const line = startAt(place)
    if (TITLE.test(line)) return opening(startAt(place - 1)) !== ''
    const name = FIELD.exec(line)?.[1]
    return name && (/^q/i.test(name) || place === 0 || [place - 1, place + 1].map(startAt).some(isHeaderLike))
  })
  const dropped = new Set(header.map(([index]) => index))
  return lines.filter((_, index) => !dropped.has(index))
}

/** Without the blank lines, rules and fences around it. */
function trimmed(lines: string[]): string {
  const isText = (line: string): boolean => line.trim() !== '' && !RULE.test(line)
  const first = lines.findIndex(isText)
  const kept = first < 0 ? [] : lines.slice(first, lines.findLastIndex(isText) + 1)
  const leavesFenceOpen = kept.filter((line) => line.startsWith('```')).length % 2 === 1
  return (leavesFenceOpen ? lines : kept).join('\n').trim()
}
