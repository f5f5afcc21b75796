import type { WriteStream } from 'node:tty'
import type { SessionView } from '../../../client/index.ts'
import { plural, wrap } from '../../terminal/layout.ts'
import { oneLine, printable } from '../../terminal/printable.ts'
import { type Style, styleFor } from '../../terminal/style.ts'
import { readControl, suggest } from '../controls/index.ts'
import type { Conversation } from '../conversation.ts'
import type { Composer } from '../input/composer.ts'
import { isInFlight } from '../reader.ts'
import { isWorkingMeanwhile } from '../resting.ts'
import type { TerminalPage } from './markdown.ts'
import { pendingRows } from './pending.ts'
import { type Footer, NO_FOOTER, Screen } from './screen.ts'
import { placeholderOf, statusLine } from './status-line.ts'
import { isSetApart, type PrintedBlock, Transcript } from './transcript.ts'
import type { ItemKind } from './transcript-items.ts'

const FRAME_MS = 25
const TICK_MS = 100
const COMPOSER_ROWS = 8
const HINT_ROWS = 6
const NOTE_RULE = '━━ Internal note, for operators only '

/** Draws the conversation and the composer, at most once a frame, and not at all while nothing moves. */
export class Display {
  readonly style: Style
  /** Why the last thing typed was refused. */
  error = ''
  readonly #screen: Screen
  readonly #conversation: Conversation
  readonly #composer: Composer
  #session: { id: string; transcript: Transcript; shown?: SessionView }
  #final: string[] = []
  #previous: ItemKind | undefined
  #next: { timer: NodeJS.Timeout; delayMs: number } | undefined
  #isClosed = false

  constructor(output: WriteStream, conversation: Conversation, composer: Composer) {
    this.style = styleFor(output)
    this.#screen = new Screen(output)
    this.#conversation = conversation
    this.#composer = composer
    this.#session = this.#newSession()
  }

  get page(): TerminalPage {
    return { style: this.style, width: this.#screen.width }
  }

  print(block: PrintedBlock): void {
    if (isSetApart(this.#previous, block)) this.#final.push('')
    this.#final = this.#final.concat(block.rows)
    this.#previous = block.kind
    this.refresh()
  }

  show(text: string): void {
    const bar = `${this.style.dim('┆')} `
    this.print({ kind: 'reply', rows: wrap(printable(text).trimEnd(), this.page.width, bar, bar) })
  }

  refresh(delayMs = FRAME_MS): void {
    if (this.#isClosed || (this.#next && this.#next.delayMs <= delayMs)) return
    clearTimeout(this.#next?.timer)
    this.#next = { timer: setTimeout(() => this.#draw(), delayMs), delayMs }
  }

  /** Leaves the transcript on the screen, with whatever was still being written, and no footer. */
  close(): void {
    this.#advance()
    for (const block of this.#unprinted()) this.print(block)
    this.#isClosed = true
    clearTimeout(this.#next?.timer)
    this.#screen.draw(this.#final.splice(0), NO_FOOTER)
  }

  #draw(): void {
    this.#advance()
    clearTimeout(this.#next?.timer)
    this.#next = undefined
    this.#screen.draw(this.#final.splice(0), this.#footer())
    const { view } = this.#conversation.snapshot
    if (!view || !isInFlight(view)) return
    const hasTimer = !view.paused && (view.status !== 'awaiting_command' || view.batches.length > 0)
    if (hasTimer || isWorkingMeanwhile(view)) this.refresh(TICK_MS)
  }

  #newSession(): { id: string; transcript: Transcript } {
    return { id: this.#conversation.id, transcript: new Transcript(this.#conversation.info.person) }
  }

  #advance(): void {
    const { id, snapshot, info } = this.#conversation
    if (id !== this.#session.id) {
      this.#session = this.#newSession()
      this.print({ kind: 'reply', rows: [this.style.dim(`── Session ${oneLine(id)} ──`)] })
    }
    const { view } = snapshot
    if (!view || view === this.#session.shown) return
    if (!this.#session.shown && view.earlier) {
      const where = info.verbs.includes('export') ? `turnwise export ${id}` : '/console'
      this.show(`${plural(view.earlier - 1, 'earlier turn')}: ${where}`)
    }
    this.#session.shown = view
    for (const block of this.#session.transcript.advance(view, this.page))
      if (block.kind !== 'narration') this.print(block)
  }

  #unprinted(): PrintedBlock[] {
    const { view } = this.#conversation.snapshot
    return view ? this.#session.transcript.unprinted(view, this.page, this.#screen.width * this.#screen.height) : []
  }

  #footer(): Footer {
    const { style, width } = this.page
    const conversation = this.#conversation
    const { reader } = conversation
    const nowMs = conversation.client.now()
    const streaming = this.#unprinted().flatMap((block, index) =>
      isSetApart(index === 0 ? this.#previous : 'note', block) ? ['', ...block.rows] : block.rows,
    )
    const pending = pendingRows(conversation.snapshot, { style, width, nowMs, reader })
    const { text } = this.#composer
    const isNote = readControl(text)?.name === 'note' && conversation.info.verbs.includes('write_internal')
    const rule = isNote ? style.yellow(NOTE_RULE.padEnd(width, '━')) : style.dim('─'.repeat(width))
    const above = [...streaming, '', ...pending, rule]

    const typed = this.#composer.layout(width - 2, Math.min(COMPOSER_ROWS, Math.ceil(this.#screen.height / 3)))
    const rows = text === '' ? [style.dim(placeholderOf(conversation.snapshot.view, reader))] : typed.rows
    const { hints } = suggest(text, conversation)
    const more = hints.length > HINT_ROWS ? [`… and ${hints.length - HINT_ROWS} more: /help`] : []
    const below = [
      ...(this.error ? wrap(style.red(printable(this.error)), width, '  ').slice(0, HINT_ROWS) : []),
      ...[...hints.slice(0, HINT_ROWS), ...more].map((hint) => style.dim(`  ${printable(hint)}`)),
      statusLine(conversation, style, nowMs),
    ]
    return {
      rows: [...above, ...rows.map((row, index) => `${index === 0 ? style.cyan('❯') : ' '} ${row}`), ...below],
      row: above.length + typed.row,
      column: typed.column + 2,
    }
  }
}
