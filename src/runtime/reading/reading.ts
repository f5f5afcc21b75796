import { openMessages } from '../../core/messages/load.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { Projection } from '../../view/audience/projection.ts'
import { emptyView, reduceView } from '../../view/reduce.ts'
import type { SessionView } from '../../view/types.ts'
import { type TurnRange, windowOf } from '../../view/window.ts'
import { shorten, shortText, sizeOf, writtenIn } from '../limits/sizes.ts'
import type { LogReader } from './log-reader.ts'

const ID_KEY = /^ids?$|Ids?$/

export interface Page {
  turns: number
  before?: number
  /** Past this it has fewer turns, and `earlier` leads on. If one turn alone is larger, its older messages are cut. */
  mostBytes?: number
}

/** The view of the last `turns` turns, or of those before the turn numbered `before`. It reads only the log's tail. */
export async function readView(logs: LogReader, state: SessionState, page: Page, reader: Person): Promise<SessionView> {
  const { events, range } = await readTurns(logs, state, page)
  return windowOf(state, events, range, reader)
}

/** The turns that fit the page, and their events from where the first has its roots. */
export async function readTurns(
  logs: LogReader,
  state: SessionState,
  { turns, before: wanted = Number.POSITIVE_INFINITY, mostBytes }: Page,
): Promise<{ events: SessionEvent[]; range: TurnRange }> {
  const before = Math.min(wanted, state.counts.turns + 1)
  const gathering = new Gathering(state, { first: Math.max(1, before - turns), before }, mostBytes)
  for await (const piece of logs.backwards(state.id, state.seq, () => gathering.firstSeq))
    for (const event of piece) gathering.take(event)
  const { range, next } = gathering
  const events = gathering.events()
  return { range, events: next ? [...events, next, ...(await lateChanges(logs, state, events, next.seq))] : events }
}

/** Takes a log's events from the latest to the earliest, and keeps those of a range of turns. */
class Gathering {
  readonly range: TurnRange
  firstSeq = 1
  /** The start of the turn after the range. */
  next: SessionEvent | undefined
  readonly #state: SessionState
  readonly #mostBytes: number | undefined
  readonly #kept: SessionEvent[] = []
  /** Turns whose start has come, and not yet their earliest message. */
  readonly #begun: { number: number; sinceSeq: number }[] = []
  #earliestWhole: { number: number; sinceSeq: number } | undefined
  #shorten: ((event: SessionEvent) => void) | undefined
  #bytes = 0

  constructor(state: SessionState, range: TurnRange, mostBytes: number | undefined) {
    this.#state = state
    this.range = range
    this.#mostBytes = mostBytes
  }

  take(event: SessionEvent): void {
    if (event.seq < this.firstSeq) return
    if (!this.next && this.range.before <= this.#state.counts.turns) {
      if (event.type === 'turn_started' && event.number === this.range.before) this.next = event
      return
    }
    if (this.#mostBytes !== undefined) this.#keepWithin(this.#mostBytes, event)
    this.#kept.push(event)
    if (event.type === 'turn_started' && event.number > 1) {
      this.#begun.push(event)
      if (event.number === this.range.first) this.firstSeq = event.sinceSeq
    }
    while (this.#begun[0] && this.#begun[0].sinceSeq >= event.seq) this.#earliestWhole = this.#begun.shift()
  }

  events(): SessionEvent[] {
    return this.#kept.filter(({ seq }) => seq >= this.firstSeq).reverse()
  }

  #keepWithin(mostBytes: number, event: SessionEvent): void {
    if (this.#bytes <= mostBytes) this.#bytes += sizeOf(event)
    if (this.#bytes <= mostBytes) return
    if (this.#earliestWhole) {
      this.range.first = this.#earliestWhole.number
      this.firstSeq = this.#earliestWhole.sinceSeq
    } else {
      this.#shorten ??= shortenerFor(this.#state)
      this.#shorten(event)
    }
  }
}

/** A message that is still open can be edited, so it stays whole. It shares the state's text. */
function shortenerFor(state: SessionState): (event: SessionEvent) => boolean {
  const open = new Map(openMessages(state).map(({ id, text }) => [id, text]))
  return (event) => {
    const written = writtenIn(event)
    const text = written && open.get(written.id)
    if (!written || text === undefined) return shorten(event)
    written.text = text
    return false
  }
}

/** Later events can still change these turns, as a late answer does. Those that are only about later things are left out. */
async function lateChanges(
  logs: LogReader,
  { id, seq }: SessionState,
  earlier: readonly SessionEvent[],
  after: number,
): Promise<SessionEvent[]> {
  const known = new Set(earlier.flatMap((event) => idsIn(event)))
  const changes: SessionEvent[] = []
  for await (const piece of logs.forwards(id, after, seq)) {
    for (const event of piece) {
      const ids = idsIn(event)
      if (ids.length === 0 ? event.type !== 'status_changed' : ids.some((each) => known.has(each))) changes.push(event)
    }
  }
  return changes
}

function idsIn(value: object, depth = 2): unknown[] {
  return Object.entries(value).flatMap(([key, field]: [string, unknown]) => {
    if (ID_KEY.test(key)) return field
    return depth > 0 && typeof field === 'object' && field !== null ? idsIn(field, depth - 1) : []
  })
}

export interface Outline {
  view: SessionView
  /** For each message whose text is cut, the event that has all of it. */
  textSeqs: Map<string, number>
  /** The same for each action's output. */
  outputSeqs: Map<string, number>
}

/** The view of a whole session, without the bulk of its long messages and outputs. */
export async function readOutline(logs: LogReader, state: SessionState, reader: Person): Promise<Outline> {
  const projection = new Projection(reader, state)
  const shortenText = shortenerFor(state)
  const [textSeqs, outputSeqs] = [new Map<string, number>(), new Map<string, number>()]
  let folded = emptyView(state.id)
  for await (const piece of logs.forwards(state.id, 0, state.seq)) {
    const events = projection.events(piece)
    for (const event of events) {
      const written = writtenIn(event)
      if (written && shortenText(event)) textSeqs.set(written.id, event.seq)
      else if (written) textSeqs.delete(written.id)
      if (event.type !== 'action_settled' || event.output === undefined) continue
      const json = JSON.stringify(event.output)
      if (shortText(json) === json) continue
      event.output = shortText(json)
      outputSeqs.set(event.actionId, event.seq)
    }
    folded = reduceView(folded, events)
  }
  const { messages, batches, turns, notices, actions, questions } = folded
  const header = windowOf(state, [], { first: 1, before: Number.POSITIVE_INFINITY }, reader)
  return { view: { ...header, messages, batches, turns, notices, actions, questions }, textSeqs, outputSeqs }
}
