import type { WriteStream } from 'node:tty'
import stringWidth from 'string-width'
import { clip } from '../../terminal/layout.ts'

const BEGIN_FRAME = '\x1b[?2026h\x1b[?25l'
const END_FRAME = '\x1b[?25h\x1b[?2026l'

/** The rows at the bottom that are redrawn, and where the cursor is in them. */
export interface Footer {
  rows: string[]
  row: number
  column: number
}

export const NO_FOOTER: Footer = { rows: [''], row: 0, column: 0 }

/** Lines that are final go to the terminal's own scrollback, where they can be searched and copied. A footer follows. */
export class Screen {
  readonly #output: WriteStream
  #shown = NO_FOOTER

  constructor(output: WriteStream) {
    this.#output = output
  }

  /** The last column stays empty, since terminals differ on where the cursor goes after it. */
  get width(): number {
    return Math.max(10, (this.#output.columns || 80) - 1)
  }

  get height(): number {
    return Math.max(4, (this.#output.rows || 24) - 1)
  }

  draw(final: readonly string[], wanted: Footer): void {
    // What has scrolled off the top could not be erased again.
    const hidden = Math.min(wanted.row, Math.max(0, wanted.rows.length - this.height))
    const rows = wanted.rows.slice(hidden, hidden + this.height).map((row) => clip(row, this.width))
    const footer = { rows, row: wanted.row - hidden, column: wanted.column }
    if (final.length === 0 && JSON.stringify(footer) === JSON.stringify(this.#shown)) return
    // Erasing down from the top row makes some terminals save the screen to their scrollback, so that row goes alone.
    const erase = `\r${up(this.#rowsAboveCursor())}\x1b[K\x1b7\x1b[B\x1b[J\x1b8`
    const place = `${up(rows.length - 1 - footer.row)}\x1b[${footer.column + 1}G`
    this.#output.write(`${BEGIN_FRAME}${erase}${[...final, ...rows].join('\r\n')}${place}${END_FRAME}`)
    this.#shown = footer
  }

  /** A terminal that was made narrower has wrapped the old rows. */
  #rowsAboveCursor(): number {
    const { rows, row, column } = this.#shown
    const columns = this.width + 1
    const above = rows.slice(0, row).map((text) => Math.max(1, Math.ceil(stringWidth(text) / columns)))
    return above.reduce((sum, count) => sum + count, Math.floor(column / columns))
  }
}

const up = (rows: number): string => (rows > 0 ? `\x1b[${rows}A` : '')
