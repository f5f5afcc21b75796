import type { EventType, SessionEvent } from '../extended-core.ts'
import { ViewDraft } from './draft.ts'
import { type HistoryEntry, historyOf } from './history.ts'
import { applyEvent } from './reduce.ts'
import { isUndelivered } from './reducers/messages.ts'
import type { MessageView, SessionView } from './types.ts'

/** No history shows these, so they need not be folded in. */
const UNSEEN = new Set<EventType>([
  'status_changed',
  'notice',
  'usage_reported',
  'second_opinion_used',
  'activity_reported',
  'progress_reported',
  'question_sent',
  'thread_moved_on',
  'addendum_rated',
  'files_changed',
])

/**
 * A session's history, kept up as its events come. Only the latest turn is still a view. The turns before it are
 * finished entries, which a step gets without their being worked out again.
 */
export class KeptHistory {
  /** The last event that it has taken in. */
  seq: number
  /** The number of the oldest turn that it holds. */
  firstTurn: number
  #finished: HistoryEntry[] = []
  #finishedBytes = 0
  #latest: ViewDraft
  #latestBytes: number

  /** The view must be an operator's, and end with the session's latest turn. */
  constructor(view: SessionView) {
    this.seq = view.seq
    this.firstTurn = view.earlier ?? 1
    this.#latest = new ViewDraft(view)
    this.#finishEarlierTurns()
    this.#latestBytes = bytesOf(this.#latest.finish())
  }

  /** About how much memory it takes. */
  get bytes(): number {
    return this.#finishedBytes + this.#latestBytes
  }

  /** False if an event changes a finished turn, as a late answer does. The history is then of no more use. */
  add(events: readonly SessionEvent[]): boolean {
    for (const event of events) {
      this.seq = event.seq
      if (UNSEEN.has(event.type)) continue
      applyEvent(this.#latest, event)
      if (this.#latest.hasMissed) return false
      if (event.type === 'turn_started') this.#finishEarlierTurns()
      else this.#latestBytes += bytesOf(event)
    }
    return true
  }

  /** The turns from the one numbered `first`, as the step sees them. They are copies, which an agent may change. */
  read(first: number, stepId: string): HistoryEntry[] {
    const finished = first > this.firstTurn ? fromTurn(this.#finished, first) : this.#finished
    const { turns, messages, actions, questions } = this.#latest
    const latest = { turns: turns.items, messages: messages.items, actions: actions.items, questions: questions.items }
    const entries = finished.map(copyEntry)
    for (const entry of historyOf(latest, stepId)) entries.push(copyEntry(entry))
    return entries
  }

  forgetBefore(first: number): void {
    const kept = fromTurn(this.#finished, first)
    const keptSet = new Set(kept)
    for (const entry of this.#finished) if (!keptSet.has(entry)) this.#finishedBytes -= bytesOf(entry)
    this.#finished = kept
    this.firstTurn = first
  }

  #finishEarlierTurns(): void {
    const draft = this.#latest
    const latestSeq = draft.turns.items.at(-1)?.seq ?? 0
    const isEarlier = ({ seq }: { seq: number }): boolean => seq < latestSeq
    const finished = historyOf({
      turns: draft.turns.takeOut(isEarlier),
      messages: draft.messages.takeOut(
        (message: MessageView) => !isUndelivered(message) && message.placedSeq < latestSeq,
      ),
      actions: draft.actions.takeOut(isEarlier),
      questions: draft.questions.takeOut(isEarlier),
    })
    draft.notices.replace([])
    draft.waitingFrom = 0
    for (const entry of finished) {
      this.#finished.push(entry)
      this.#finishedBytes += bytesOf(entry)
    }
    this.#latestBytes = 0
  }
}

/** A message that is still held stays in the history however old it is, since it can yet be released. */
function fromTurn(entries: readonly HistoryEntry[], first: number): HistoryEntry[] {
  const found = entries.findIndex(({ turn }) => turn !== undefined && turn >= first)
  const start = found < 0 ? entries.length : found
  const held = entries.slice(0, start).filter((entry) => entry.type === 'message' && entry.state === 'held')
  return held.concat(entries.slice(start))
}

function bytesOf(value: unknown): number {
  if (typeof value === 'string') return 16 + value.length
  if (typeof value !== 'object' || value === null) return 8
  let bytes = 32
  for (const key in value) bytes += bytesOf(value[key as keyof typeof value])
  return bytes
}

/** Nearly all of a step's reading is spent here, and naming the fields is faster than spreading them. */
function copyEntry(entry: HistoryEntry): HistoryEntry {
  if ((entry.type !== 'message' && entry.type !== 'reply') || entry.stoppedAfter) return copyJson(entry)
  if (entry.type === 'reply') {
    if (entry.retried || entry.addenda || entry.wakeChanges) return copyJson(entry)
    const { type, turn, at, state, text, actions, questions } = entry
    return { type, turn, at, state, text, actions: copyList(actions), questions: copyList(questions) }
  }
  const { type, id, number, author, role, text, attachments, at, state, turn } = entry
  return { type, id, number, author, role, text, attachments: copyList(attachments), at, state, turn }
}

const copyList = <Item>(items: Item[]): Item[] => (items.length === 0 ? [] : items.map(copyJson))

/** Unlike `structuredClone`, it shares the strings, which are most of a history. */
function copyJson<Value>(value: Value): Value {
  if (typeof value !== 'object' || value === null) return value
  if (Array.isArray(value)) return value.map(copyJson) as Value
  const copy = { ...value }
  for (const key in copy) copy[key] = copyJson(copy[key])
  return copy
}
