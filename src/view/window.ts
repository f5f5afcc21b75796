import { addendaState } from '../addenda/extension/state.ts'
import type { SessionState } from '../core/state/index.ts'
import type { Person } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import { addressed } from './attachment-urls.ts'
import { Projection } from './audience/projection.ts'
import { emptyView, reduceView } from './reduce.ts'
import { isUndelivered } from './reducers/messages.ts'
import type { MessageView, QuestionView, SessionView, ViewHeader } from './types.ts'

export const WINDOW_TURNS = 200

/** The turns numbered from `first` up to, and not including, `before`. */
export interface TurnRange {
  first: number
  before: number
}

/** The view of a range of turns, from the state and the log's tail since the first turn's `sinceSeq`. */
export function windowOf(
  state: SessionState,
  events: readonly SessionEvent[],
  range: TurnRange,
  reader: Person,
): SessionView {
  const projection = new Projection(reader, state)
  const whole = reduceView(emptyView(state.id), projection.events(events))
  const open = stillOpen(state, projection)
  const seqOfTurn = (number: number): number | undefined => whole.turns.find((turn) => turn.number === number)?.seq
  const fromSeq = range.first > 1 ? (seqOfTurn(range.first) ?? 0) : 0
  const toSeq = seqOfTurn(range.before) ?? Number.POSITIVE_INFINITY
  const isLatest = range.before > state.counts.turns

  const turns = whole.turns.filter(({ number }) => number >= range.first && number < range.before)
  const turnIds = new Set(turns.map(({ id }) => id))
  const inRange = ({ seq, turnId }: { seq: number; turnId?: string }): boolean =>
    turnId === undefined ? seq >= fromSeq && seq < toSeq : turnIds.has(turnId)
  function isShown(message: MessageView): boolean {
    if (isOpen(message)) return isLatest
    // One that was handed over, or found to be a stop, belongs where that happened, however long it had waited.
    return inRange(message.control ? { seq: message.placedSeq } : message)
  }
  const messages = whole.messages.filter(isShown)
  const questions = whole.questions.filter(inRange)
  return {
    ...projection.header(headerOf(state)),
    messages: isLatest ? withOlder(open.messages, messages).sort((a, b) => a.number - b.number) : messages,
    batches: isLatest ? whole.batches : [],
    turns,
    notices: whole.notices.filter(inRange),
    actions: whole.actions.filter(inRange),
    questions: isLatest ? withOlder(open.questions, questions) : questions,
    earlier: range.first > 1 ? range.first : null,
  }
}

const isOpen = (message: MessageView): boolean => isUndelivered(message) || message.state === 'held'

function withOlder<Item extends { id: string }>(older: Item[], items: Item[]): Item[] {
  const ids = new Set(items.map(({ id }) => id))
  return [...older.filter(({ id }) => !ids.has(id)), ...items]
}

/** The latest view with a page of earlier turns put in front of it. */
export function withEarlier(view: SessionView, page: SessionView): SessionView {
  const shownNotices = new Set(view.notices.map(({ seq }) => seq))
  // An open question from before the window is known there from the state, which doesn't say where it was sent.
  const questions = view.questions.map((question) => {
    const { sent } = page.questions.find(({ id }) => id === question.id) ?? {}
    return sent && !question.sent ? { ...question, sent } : question
  })
  return {
    ...view,
    messages: withOlder(page.messages, view.messages).sort((a, b) => a.number - b.number),
    turns: withOlder(page.turns, view.turns),
    notices: [...page.notices.filter(({ seq }) => !shownNotices.has(seq)), ...view.notices],
    actions: withOlder(page.actions, view.actions),
    questions: withOlder(page.questions, questions).sort((a, b) => a.seq - b.seq),
    earlier: page.earlier,
  }
}

/** What is open may be older than the window. It is given as the events that opened it, which decide who may read it. */
function stillOpen(state: SessionState, projection: Projection): Pick<SessionView, 'messages' | 'questions'> {
  const held = state.held.flatMap(({ message, role, seq }): MessageView[] => {
    const shown = projection.event({
      type: 'message_released',
      seq,
      at: message.at,
      message,
      role,
      batchId: '',
      by: '',
    })
    if (shown.type !== 'message_released') return []
    return [
      { ...shown.message, attachments: addressed(state.id, shown.message), role, seq, placedSeq: seq, state: 'held' },
    ]
  })
  const questions = state.questions.flatMap(({ expired, seq, at, ...question }): QuestionView[] => {
    const shown = projection.event({ type: 'question_asked', seq, at, question })
    return shown.type === 'question_asked' ? [{ ...shown.question, seq, at, state: expired ? 'expired' : 'open' }] : []
  })
  return { messages: held, questions }
}

function headerOf(state: SessionState): ViewHeader {
  const { id, seq, createdAt, updatedAt, status, needsYou, title, opening, mode, goal, channel, paused } = state
  const { owner, assignee, metadata, people, takenOver, takeOverRequest, allowances, recommendation, verdict } = state
  return {
    ...{ id, seq, createdAt, updatedAt, status, needsYou, title, opening, mode, goal, channel },
    ...{ owner, assignee, metadata, people, takenOver, takeOverRequest, allowances, recommendation, verdict },
    paused: paused && { reason: paused.reason, by: paused.by, untilAt: paused.untilAt, at: paused.at },
    wakes: state.wakes.pending,
    citable: state.citable,
    addenda: addendaState.of(state).enabled,
    successorId: state.ended?.successorId ?? null,
    forkedFrom: state.forks.from,
    forks: state.forks.opened,
    filesRestore: state.forks.restore,
    summary: state.summary.latest,
  }
}
