import stringWidth from 'string-width'
import wrapAnsi from 'wrap-ansi'
import { present } from '../../core/invariants.ts'

/** The rows of a text that follows `lead`, with later rows under its first. An infinite width breaks no line. */
export function wrap(text: string, width: number, lead = '', hang = ' '.repeat(stringWidth(lead))): string[] {
  const room = Math.max(4, width - stringWidth(lead))
  const rows = text.split('\n').flatMap((line) => (Number.isFinite(width) ? wrapLine(line, room) : [line]))
  return rows.map((row, index) => `${index === 0 ? lead : hang}${row}`.trimEnd())
}

function wrapLine(line: string, width: number): string[] {
  const spaced = line.replaceAll('\t', '    ')
  if (stringWidth(spaced) <= width) return [spaced]
  const indent = spaced.slice(0, Math.min(spaced.search(/[^ ]|$/), width / 2))
  return wrapAnsi(spaced, width - indent.length, { hard: true })
    .split('\n')
    .map((row) => indent + row)
}

/** One row, cut to fit. */
export function clip(line: string, width: number): string {
  if (stringWidth(line) <= width) return line
  const [start] = wrapAnsi(line, Math.max(1, width - 1), { hard: true, wordWrap: false, trim: false }).split('\n')
  return `${start}…`
}

export const pad = (text: string, width: number): string => text + ' '.repeat(Math.max(0, width - stringWidth(text)))

/** Rows of cells in columns that line up. */
export function table(rows: readonly (readonly string[])[]): string[] {
  const widths: number[] = []
  for (const row of rows)
    for (const [column, cell] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, stringWidth(cell))
  return rows.map((row) =>
    row
      .map((cell, column) => pad(cell, present(widths[column], "a column's width")))
      .join('  ')
      .trimEnd(),
  )
}

/** A span of time in its largest unit, as in "45s" or "3h". */
export function roughly(ms: number): string {
  const seconds = Math.max(0, Math.floor(ms / 1000))
  if (seconds < 60) return `${seconds}s`
  if (seconds < 3600) return `${Math.floor(seconds / 60)}m`
  return seconds < 86_400 ? `${Math.floor(seconds / 3600)}h` : `${Math.floor(seconds / 86_400)}d`
}

export const plural = (count: number, noun: string): string => `${count} ${noun}${count === 1 ? '' : 's'}`
