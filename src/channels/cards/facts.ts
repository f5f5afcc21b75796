import { isTheirsToEnd } from '../../core/floor/pausing.ts'
import { OPERATOR, OPERATORS, personNamed } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { PluginHost } from '../../runtime/plugins/plugin.ts'
import { Projection } from '../../view/audience/projection.ts'
import type { ActionView, MessageView, QuestionView, SessionView } from '../../view/types.ts'
import { isClosed } from '../extension/index.ts'
import { eventAt, eventsAfter, stateOf, viewWith } from '../sessions/log-reading.ts'
import { isStaff } from '../sessions/readers.ts'
import { type CardSubject, type EventSubject, requestId } from './subjects.ts'

/** The agent's request for a person, and the event that ended it, if one has. */
export interface RequestFacts {
  reason?: string
  end?: SessionEvent<'taken_over' | 'given_back' | 'verdict' | 'session_ended'>
}

/** A pause, and the event that ended or replaced it, if one has. */
export interface PauseFacts {
  text: string
  isTheirsToEnd: boolean
  end?: SessionEvent<'session_resumed' | 'session_paused'>
}

/** The messages that one event held. */
export interface HoldFacts {
  /** That event's. */
  seq: number
  messages: MessageView[]
  /** What the runtime said of them. */
  notices: string[]
  /** Whether it still holds any. */
  isOpen: boolean
  /** Whether the session is. */
  isClosed: boolean
}

/** A subject as it stands now, with only what its reader may read. */
export interface CardFacts {
  reader: Person
  view: SessionView
  question?: QuestionView
  actions: ActionView[]
  request?: RequestFacts
  pause?: PauseFacts
  hold?: HoldFacts
}

/** Without a reader it is whole, which is for deciding and for the operators' home. */
export async function factsOf(host: PluginHost, subject: CardSubject, reader = OPERATOR): Promise<CardFacts> {
  const state = await stateOf(host, subject.sessionId)
  const isMeant = ({ id }: { id: string }): boolean => subject.ids.includes(id)
  if (subject.kind === 'take_over') {
    const view = await viewWith(host, state, reader, () => true)
    return { reader, view, actions: [], request: await requestOf(host, state, subject, reader) }
  }
  if (subject.kind === 'pause') {
    const view = await viewWith(host, state, reader, () => true)
    return { reader, view, actions: [], pause: await pauseOf(host, state, subject, reader) }
  }
  if (subject.kind === 'work') return { reader, view: await viewWith(host, state, reader, () => true), actions: [] }
  if (subject.kind === 'held') return factsOfHold(host, state, subject, reader)
  const view = await viewWith(
    host,
    state,
    reader,
    ({ questions, actions }) => questions.some(isMeant) || actions.filter(isMeant).length === subject.ids.length,
  )
  return { reader, view, question: view.questions.find(isMeant), actions: view.actions.filter(isMeant) }
}

/**
 * What a reader gets of a subject whose whole facts is known. A question in a thread is there for its addressee, so it
 * reads as they may read it. The answer is another matter: it was not necessarily given in that thread.
 */
export async function shownTo(
  host: PluginHost,
  subject: CardSubject,
  whole: CardFacts,
  reader: Person,
): Promise<CardFacts> {
  if (isStaff(reader)) return whole
  if (!whole.question) return factsOf(host, subject, reader)
  const state = await stateOf(host, subject.sessionId)
  const { seq, at, state: questionState, sent, answer, ...question } = whole.question
  const asked = new Projection(personNamed(state, question.to ?? OPERATORS), state).event({
    type: 'question_asked',
    seq,
    at,
    question,
  })
  const view = await viewWith(host, state, reader, () => true)
  if (asked.type !== 'question_asked') return { reader, view, actions: [] }
  const shown = answerFor(whole.question, new Projection(reader, state))
  return { reader, view, actions: [], question: { ...asked.question, seq, at, state: questionState, answer: shown } }
}

function answerFor({ id, seq, text, to, answer }: QuestionView, projection: Projection): QuestionView['answer'] {
  if (!answer) return undefined
  const { via, at, ...given } = answer
  const internal = to === OPERATORS || undefined
  const whole = { ...given, questionId: id, question: text, internal }
  const shown = projection.event({ type: 'question_answered', seq, at, via, answer: whole })
  return shown.type === 'question_answered' ? { ...shown.answer, via: shown.via, at } : undefined
}

async function requestOf(
  host: PluginHost,
  state: SessionState,
  { ids, seq }: EventSubject,
  reader: Person,
): Promise<RequestFacts | undefined> {
  const asked = ids[0] === requestId(state) ? await eventAt(host, state, seq, reader) : undefined
  if (asked?.type !== 'take_over_requested') return undefined
  const { reason } = asked
  for await (const end of eventsAfter(host, state, seq, reader)) {
    const { type } = end
    if (type === 'taken_over' || type === 'given_back' || type === 'verdict' || type === 'session_ended')
      return { reason, end }
  }
  return { reason }
}

async function pauseOf(
  host: PluginHost,
  state: SessionState,
  { seq }: EventSubject,
  reader: Person,
): Promise<PauseFacts | undefined> {
  const paused = await eventAt(host, state, seq, OPERATOR)
  if (paused?.type !== 'session_paused') return undefined
  const pause = { text: '', isTheirsToEnd: isTheirsToEnd(paused.reason) }
  for await (const event of eventsAfter(host, state, seq, reader)) {
    if (event.type === 'notice') pause.text ||= event.text
    if (event.type === 'session_resumed' || event.type === 'session_paused') return { ...pause, end: event }
  }
  return pause
}

async function factsOfHold(
  host: PluginHost,
  state: SessionState,
  { seq }: EventSubject,
  reader: Person,
): Promise<CardFacts> {
  const held = await eventAt(host, state, seq, reader)
  const ids = new Set(held?.type === 'messages_held' ? held.ids : [])
  const isMeant = ({ id }: MessageView): boolean => ids.has(id)
  const view = await viewWith(host, state, reader, ({ messages }) => messages.filter(isMeant).length === ids.size)
  const notices = view.notices.filter(
    (notice) => notice.seq > seq && notice.at === held?.at && notice.messageIds?.some((id) => ids.has(id)),
  )
  const hold = {
    seq,
    messages: view.messages.filter(isMeant),
    notices: notices.map(({ text }) => text),
    isOpen: state.held.some((each) => each.seq === seq),
    isClosed: isClosed(state),
  }
  return { reader, view, actions: [], hold: ids.size > 0 ? hold : undefined }
}
