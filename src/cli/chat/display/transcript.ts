import type { SessionView, StepView } from '../../../client/index.ts'
import { may } from '../../../core/people/rights.ts'
import type { Person } from '../../../core/vocabulary.ts'
import { readerOf } from '../reader.ts'
import { agentHeading, noteRows } from './cards.ts'
import { replyRows, type TerminalPage } from './markdown.ts'
import { type ItemKind, itemsOf, placeOfText } from './transcript-items.ts'

export interface PrintedBlock {
  kind: ItemKind
  rows: string[]
  /** Set if it carries on from the same step's last block. */
  continues?: boolean
}

/** The agent's own doings end a line that it left unfinished. A person's message waits for no line. */
const ENDS_LINE = new Set<ItemKind>(['action', 'question', 'result'])

/** Turns a changing view into lines that are only ever added to. */
export class Transcript {
  readonly #person: Person
  readonly #printed = new Set<string>()
  /** How much of each step's text has been printed. */
  readonly #offsets = new Map<string, number>()
  /** The live step whose text is being printed. Other rounds wait for it, so that texts never interleave. */
  #speaker: string | undefined

  /** Where only the reader and the agent talk, a reply needs no heading. */
  #hasCompany: boolean
  #isAfterReply = false

  constructor(person: Person) {
    this.#person = person
    this.#hasCompany = !may(person, 'read_internal')
  }

  /** What has become final since the last call. */
  advance(view: SessionView, page: TerminalPage): PrintedBlock[] {
    const items = [...itemsOf(view, readerOf(view, this.#person))].filter(({ key }) => !this.#printed.has(key))
    const endsLine = items.some(({ kind }) => ENDS_LINE.has(kind))
    const placed = items.map(({ key, replaces = key, kind, place, rows }) => {
      this.#printed.add(key).add(replaces)
      return { place: place(), blocks: [{ kind, rows: rows(page) }] as PrintedBlock[] }
    })
    const steps = view.turns.flatMap((turn) => turn.steps)
    const speaker = steps.find(({ id }) => id === this.#speaker)
    let lastPlace = 0
    for (const step of speaker ? [speaker, ...steps] : steps) {
      const blocks = this.#advanceStep(step, endsLine, page)
      if (blocks.length === 0) continue
      // Text that had begun at the last call goes on ahead of whatever is new.
      lastPlace = Math.max(lastPlace, step === speaker && step.state === 'live' ? step.seq : placeOfText(view, step))
      placed.push({ place: lastPlace, blocks })
    }
    const blocks = placed.sort((a, b) => a.place - b.place).flatMap((each) => each.blocks)
    return blocks.flatMap((block) => {
      const headed = this.#headed(block, page)
      if (block.kind === 'reply' && headed.rows.length === 0) return []
      if (block.kind === 'message') this.#hasCompany = true
      if (block.kind !== 'narration') this.#isAfterReply = block.kind === 'reply'
      return headed
    })
  }

  /** Text that has been written and is not final yet, for each step that has some. */
  unprinted(view: SessionView, page: TerminalPage, mostCharacters: number): PrintedBlock[] {
    const steps = view.turns.slice(-1).flatMap((turn) => turn.steps)
    const blocks = steps.flatMap((step): PrintedBlock | [] => {
      const offset = this.#offsets.get(step.id) ?? 0
      if (offset >= step.text.length || step.state === 'discarded') return []
      const from = Math.max(offset, step.text.length - mostCharacters)
      const label = offset === 0 ? labelOf(step, page) : []
      return {
        kind: 'reply',
        rows: [...label, ...replyRows(step.text, from, step.text.length, page)],
        continues: offset > 0,
      }
    })
    return blocks.map((block, index) => (index === 0 ? this.#headed(block, page) : block))
  }

  /** In a pipe, standard output is the agent's alone. */
  #headed(block: PrintedBlock, page: TerminalPage): PrintedBlock {
    if (block.kind !== 'reply' || this.#isAfterReply || !Number.isFinite(page.width)) return block
    // The break between two paragraphs is not needed where a card has come between them.
    const first = block.rows.findIndex((row) => row.trim() !== '')
    if (first < 0) return { ...block, rows: [] }
    const rows = block.rows.slice(first)
    return { ...block, rows: this.#hasCompany ? [agentHeading(page), ...rows] : rows }
  }

  #advanceStep(step: StepView, endsLine: boolean, page: TerminalPage): PrintedBlock[] {
    const { id, text, state } = step
    if (this.#speaker !== undefined && this.#speaker !== id) return []
    const from = this.#offsets.get(id) ?? 0
    const isLive = state === 'live'
    // A parallel round's text follows the main text, so it is printed whole.
    const finalUpTo = step.roundId ? 0 : endsLine ? text.length : text.lastIndexOf('\n') + 1
    // From a take-over on, nothing more of the agent's gets through.
    const to = isLive ? finalUpTo : step.discardedBy === 'take_over' ? from : text.length
    this.#speaker = isLive && (to > 0 || from > 0 || (text !== '' && !step.roundId)) ? id : undefined
    if (to <= from) return []
    this.#offsets.set(id, to)
    const label = from === 0 ? labelOf(step, page) : []
    return [{ kind: 'reply', rows: [...label, ...replyRows(text, from, to, page)], continues: from > 0 }]
  }
}

function labelOf({ roundId }: StepView, page: TerminalPage): string[] {
  return roundId && Number.isFinite(page.width) ? noteRows('Alongside:', 'dim', page) : []
}

/** A blank line parts one speaker from the next, and keeps an action together with what becomes of it. */
export function isSetApart(previous: ItemKind | undefined, { kind, continues }: PrintedBlock): boolean {
  if (previous === undefined) return false
  if (kind === 'reply') return !(continues && previous === 'reply')
  if (kind === 'message' || kind === 'own_message') return previous !== kind
  if (kind === 'action' || kind === 'question') return true
  return previous === 'reply'
}
