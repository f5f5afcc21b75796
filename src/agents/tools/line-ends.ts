import { diffArrays } from 'diff'
import { present } from '../../core/invariants.ts'

// Models write "\n" whatever a file uses, and one file may use several line ends.

const LINE_END = /\r\n?|\n/g
/** The cost of a diff grows with the square of the lines that differ. */
export const MOST_DIFFED_LINES = 1000

const withLf = (text: string): string => text.replace(/\r\n?/g, '\n')

/** Each with its line end. */
export const linesOf = (text: string): string[] => text.split(/(?<=\n)|(?<=\r)(?!\n)/)

/** Replaces every occurrence, whatever its line ends. A line that stays keeps its own, and a new one gets its neighbour's. */
export function replaceAll(text: string, oldText: string, newText: string): { text: string; count: number } {
  const [from, to] = [withLf(oldText), withLf(newText)]
  // Texts that differ only in their line ends mean just those.
  if (from === to || (!text.includes('\r') && text.includes(oldText))) {
    const pieces = text.split(oldText)
    return { text: pieces.join(newText), count: pieces.length - 1 }
  }
  const ends = text.match(LINE_END) ?? []
  const newLines = to.split('\n')
  const origins = originsOf(from.split('\n'), newLines)
  const endsInOld = from.split('\n').length - 1
  const pieces = withLf(text).split(from)
  let line = 0
  const parts = pieces.map((piece, index) => {
    const kept = piece.replaceAll('\n', () => ends[line++] ?? '\n')
    if (index === pieces.length - 1) return kept
    const replacement = joined(newLines, (at) => ends[line + present(origins[at], "a line's origin")] ?? ends.at(-1))
    line += endsInOld
    return kept + replacement
  })
  return { text: parts.join(''), count: pieces.length - 1 }
}

/** A file's new text, with the line ends of its old one, unless the new one brings its own. */
export function withLineEndsOf(before: string, after: string): string {
  if (!before.includes('\r') || after.includes('\r')) return after
  const ends = before.match(LINE_END) ?? []
  const lines = after.split('\n')
  const origins = originsOf(before.split(LINE_END), lines)
  return joined(lines, (at) => ends[present(origins[at], "a line's origin")] ?? ends.at(-1))
}

const joined = (lines: readonly string[], endOf: (index: number) => string | undefined): string =>
  lines.map((line, index) => (index < lines.length - 1 ? line + (endOf(index) ?? '\n') : line)).join('')

/** For each new line, the index of the old line that it keeps, replaces or stands beside. */
function originsOf(before: string[], after: string[]): number[] {
  const changes = diffArrays(before, after, { maxEditLength: MOST_DIFFED_LINES })
  if (!changes) return after.map((_, index) => Math.min(index, before.length - 1))
  let next = 0
  let removedCount = 0
  return changes.flatMap(({ added, removed, value }) => {
    const first = added ? next - removedCount : next
    const last = added ? Math.max(0, next - 1) : before.length
    removedCount = removed ? value.length : 0
    if (!added) next += value.length
    return removed ? [] : value.map((_, index) => Math.min(first + index, last))
  })
}
