import stringWidth from 'string-width'
import { verbatim } from '../../terminal/printable.ts'

const graphemes = new Intl.Segmenter()

/** The text being typed, with its cursor and the history of what was sent. */
export class Composer {
  #text = ''
  #cursor = 0
  readonly #history: string[] = []
  /** While paging through the history: the line shown, and the draft to come back to. */
  #recall: { index: number; draft: string } | undefined

  get text(): string {
    return this.#text
  }

  set(text: string): void {
    this.#text = text
    this.#cursor = text.length
  }

  /** Empties the composer into its history, and gives what it held. */
  take(): string {
    const text = this.#text
    if (text.trim() !== '' && this.#history.at(-1) !== text) this.#history.push(text)
    this.#recall = undefined
    this.set('')
    return text
  }

  insert(text: string): void {
    this.#text = this.#text.slice(0, this.#cursor) + text + this.#text.slice(this.#cursor)
    this.#cursor += text.length
  }

  move(to: CursorMove): void {
    this.#cursor = this.#find(to)
  }

  erase(to: CursorMove): void {
    const place = this.#find(to)
    const from = Math.min(place, this.#cursor)
    this.#text = this.#text.slice(0, from) + this.#text.slice(Math.max(place, this.#cursor))
    this.#cursor = from
  }

  /** Moves a line up or down, and past the first or last line through the history. */
  step(direction: -1 | 1): void {
    const start = this.#find('lineStart')
    const edge = direction < 0 ? start - 1 : this.#find('lineEnd') + 1
    if (edge < 0 || edge > this.#text.length) this.#page(direction)
    else this.#enterLine(edge, this.#cursor - start)
  }

  #enterLine(edge: number, column: number): void {
    this.#cursor = edge
    const target = Math.min(this.#find('lineStart') + column, this.#find('lineEnd'))
    this.#cursor = graphemes.segment(this.#text).containing(target)?.index ?? target
  }

  /** At most `height` rows around the cursor, and where the cursor is in them. */
  layout(width: number, height: number): { rows: string[]; row: number; column: number } {
    // Only what can be seen is measured, so a huge paste stays quick to edit.
    const reach = width * height * 4
    const from = Math.max(0, this.#cursor - reach - ((this.#cursor - reach) % reach))
    const rows = ['']
    let used = 0
    const breakRow = (): void => {
      rows.push('')
      used = 0
    }
    let cursor: { row: number; column: number } | undefined
    for (const { segment, index } of graphemes.segment(this.#text.slice(from, this.#cursor + reach))) {
      const shown = segment === '\t' ? '  ' : verbatim(segment)
      const cells = stringWidth(shown)
      if (used + cells > width) breakRow()
      if (from + index >= this.#cursor) cursor ??= { row: rows.length - 1, column: used }
      if (segment === '\n') breakRow()
      else {
        rows[rows.length - 1] += shown
        used += cells
      }
    }
    cursor ??= { row: rows.length - 1, column: used }
    const first = Math.max(0, cursor.row - height + 1)
    return { rows: rows.slice(first, first + height), row: cursor.row - first, column: cursor.column }
  }

  #page(direction: -1 | 1): void {
    const { index: shown, draft } = this.#recall ?? { index: this.#history.length, draft: this.#text }
    const index = shown + direction
    if (index < 0 || index > this.#history.length) return
    this.#recall = index < this.#history.length ? { index, draft } : undefined
    this.set(this.#history[index] ?? draft)
  }

  #find(place: CursorMove): number {
    const text = this.#text
    const cursor = this.#cursor
    const before = text.slice(0, cursor)
    const after = text.slice(cursor)
    switch (place) {
      case 'back':
        return graphemes.segment(text).containing(cursor - 1)?.index ?? 0
      case 'forward':
        return cursor + (graphemes.segment(after).containing(0)?.segment.length ?? 0)
      case 'wordBack': {
        const trimmed = before.trimEnd()
        return Math.max(trimmed.lastIndexOf(' '), trimmed.lastIndexOf('\n')) + 1
      }
      case 'wordForward':
        return cursor + after.length - after.replace(/^\s*\S*/, '').length
      case 'lineStart':
        return before.lastIndexOf('\n') + 1
      case 'lineEnd':
        return after.includes('\n') ? cursor + after.indexOf('\n') : text.length
    }
  }
}

export type CursorMove = 'back' | 'forward' | 'wordBack' | 'wordForward' | 'lineStart' | 'lineEnd'
