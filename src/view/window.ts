import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import type { Person } from '../core/vocabulary.ts'
import { addressed } from './attachment-urls.ts'
import { isPutTo, redact } from './redact.ts'
import { emptyView, reduceView } from './reduce.ts'
import type { MessageView, QuestionView, SessionView, ViewHeader } from './types.ts'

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
  const visible = reader.role === 'operator' ? events : events.map((event) => redact(event, reader))
  const whole = reduceView(emptyView(state.id), visible)
  const seqOfTurn = (number: number): number | undefined => whole.turns.find((turn) => turn.number === number)?.seq
  const fromSeq = range.first > 1 ? (seqOfTurn(range.first) ?? 0) : 0
  const toSeq = seqOfTurn(range.before) ?? Number.POSITIVE_INFINITY
  const isLatest = range.before > state.counts.turns

  const turns = whole.turns.filter(({ number }) => number >= range.first && number < range.before)
  const turnIds = new Set(turns.map(({ id }) => id))
  const inRange = ({ seq, turnId }: { seq: number; turnId?: string }): boolean =>
    turnId === undefined ? seq >= fromSeq && seq < toSeq : turnIds.has(turnId)
  const isShown = (message: MessageView): boolean => (isOpen(message) ? isLatest : inRange(message))
  const messages = whole.messages.filter(isShown)
  const questions = whole.questions.filter(inRange)
  return {
    ...headerOf(state, reader),
    messages: isLatest ? withOlder(heldMessages(state), messages).sort((a, b) => a.number - b.number) : messages,
    batches: isLatest ? whole.batches : [],
    turns,
    notices: whole.notices.filter(inRange),
    actions: whole.actions.filter(inRange),
    questions: isLatest ? withOlder(openQuestions(state, reader), questions) : questions,
    earlier: range.first > 1 ? range.first : null,
  }
}

const isOpen = ({ state }: MessageView): boolean => state === 'batching' || state === 'queued' || state === 'held'

function withOlder<Item extends { id: string }>(older: Item[], items: Item[]): Item[] {
  const ids = new Set(items.map(({ id }) => id))
  return [...older.filter(({ id }) => !ids.has(id)), ...items]
}

/** The latest view with a page of earlier turns put in front of it. */
export function withEarlier(view: SessionView, page: SessionView): SessionView {
  const shownNotices = new Set(view.notices.map(({ seq }) => seq))
  return {
    ...view,
    messages: withOlder(page.messages, view.messages).sort((a, b) => a.number - b.number),
    turns: withOlder(page.turns, view.turns),
    notices: [...page.notices.filter(({ seq }) => !shownNotices.has(seq)), ...view.notices],
    actions: withOlder(page.actions, view.actions),
    questions: withOlder(page.questions, view.questions).sort((a, b) => a.seq - b.seq),
    earlier: page.earlier,
  }
}

function heldMessages({ id, held }: SessionState): MessageView[] {
  return held.map(({ message, role, seq }) => ({
    ...message,
    attachments: addressed(id, message),
    role,
    seq,
    placedSeq: seq,
    state: 'held',
  }))
}

function openQuestions({ questions }: SessionState, reader: Person): QuestionView[] {
  return questions
    .filter((question) => isPutTo(question, reader))
    .map(({ expired, ...question }) => ({ ...question, state: expired ? 'expired' : 'open' }))
}

function headerOf(state: SessionState, reader: Person): ViewHeader {
  const { id, seq, createdAt, updatedAt, status, needsYou, title, opening } = state
  const shared = { id, seq, createdAt, updatedAt, status, needsYou, title, opening, addenda: state.addenda.enabled }
  if (reader.role !== 'operator') return { ...emptyView(id), ...shared }
  const { mode, goal, channel, allowances, recommendation, verdict, ended } = state
  const successorId = ended?.successorId ?? null
  return {
    ...shared,
    mode,
    goal,
    channel,
    allowances,
    recommendation,
    verdict,
    successorId,
    summary: state.summary.latest,
  }
}
