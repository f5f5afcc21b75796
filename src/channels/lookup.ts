import { refuse } from '../core/errors.ts'
import { isTheirsToEnd } from '../core/floor/pausing.ts'
import { OPERATOR, OPERATORS, personNamed } from '../core/people/people.ts'
import type { SessionState } from '../core/state/index.ts'
import { toMs } from '../core/time.ts'
import type { Person } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import { readView } from '../runtime/reading/reading.ts'
import { Projection } from '../view/audience/projection.ts'
import type { ActionView, MessageView, QuestionView, SessionView } from '../view/types.ts'
import { isClosed } from './conversations.ts'
import { isStaff } from './readers.ts'
import { requestId, type Subject } from './subjects.ts'

const CHUNK = 64

/** The agent's request for a person, and the event that ended it, if one has. */
export interface TakeOverRequest {
  reason?: string
  end?: SessionEvent<'taken_over' | 'given_back' | 'verdict' | 'session_ended'>
}

/** A pause, and the event that ended or replaced it, if one has. */
export interface PauseStanding {
  text: string
  isTheirsToEnd: boolean
  end?: SessionEvent<'session_resumed' | 'session_paused'>
}

/** The messages that one event held. */
export interface Hold {
  messages: MessageView[]
  /** What the runtime said of them. */
  notices: string[]
  /** Whether it still holds any. */
  isOpen: boolean
  /** Whether the session is. */
  isClosed: boolean
}

/** A subject as it stands now, with only what its reader may read. */
export interface Standing {
  reader: Person
  view: SessionView
  question?: QuestionView
  actions: ActionView[]
  request?: TakeOverRequest
  pause?: PauseStanding
  hold?: Hold
}

export const stateOf = async (host: PluginHost, sessionId: string): Promise<SessionState> =>
  (await host.state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}".`)

/** Looks at the latest turns first, and further back only if it must. */
async function viewWith(
  { logs }: PluginHost,
  state: SessionState,
  reader: Person,
  isEnough: (view: SessionView) => boolean,
): Promise<SessionView> {
  for (let turns = 2; ; turns *= 16) {
    const view = await readView(logs, state, { turns }, reader)
    if (isEnough(view) || view.earlier === null) return view
  }
}

/** Without a reader it is whole, which is for deciding and for the operators' home. */
export async function standingOf(host: PluginHost, subject: Subject, reader = OPERATOR): Promise<Standing> {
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
  if (subject.kind === 'held') return standingOfHold(host, state, subject, reader)
  const view = await viewWith(
    host,
    state,
    reader,
    ({ questions, actions }) => questions.some(isMeant) || actions.filter(isMeant).length === subject.ids.length,
  )
  return { reader, view, question: view.questions.find(isMeant), actions: view.actions.filter(isMeant) }
}

/**
 * What a reader gets of a subject whose whole standing is known. A question in a thread is there for its addressee, so it
 * reads as they may read it. The answer is another matter: it was not necessarily given in that thread.
 */
export async function shownTo(host: PluginHost, subject: Subject, whole: Standing, reader: Person): Promise<Standing> {
  if (isStaff(reader)) return whole
  if (!whole.question) return standingOf(host, subject, reader)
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
  { ids, seq = 0 }: Subject,
  reader: Person,
): Promise<TakeOverRequest | undefined> {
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
  { seq = 0 }: Subject,
  reader: Person,
): Promise<PauseStanding | undefined> {
  const paused = await eventAt(host, state, seq, OPERATOR)
  if (paused?.type !== 'session_paused') return undefined
  const pause = { text: '', isTheirsToEnd: isTheirsToEnd(paused.reason) }
  for await (const event of eventsAfter(host, state, seq, reader)) {
    if (event.type === 'notice') pause.text ||= event.text
    if (event.type === 'session_resumed' || event.type === 'session_paused') return { ...pause, end: event }
  }
  return pause
}

async function standingOfHold(
  host: PluginHost,
  state: SessionState,
  { seq = 0 }: Subject,
  reader: Person,
): Promise<Standing> {
  const held = await eventAt(host, state, seq, reader)
  const ids = new Set(held?.type === 'messages_held' ? held.ids : [])
  const isMeant = ({ id }: MessageView): boolean => ids.has(id)
  const view = await viewWith(host, state, reader, ({ messages }) => messages.filter(isMeant).length === ids.size)
  const notices = view.notices.filter(
    (notice) => notice.seq > seq && notice.at === held?.at && notice.messageIds?.some((id) => ids.has(id)),
  )
  const hold = {
    messages: view.messages.filter(isMeant),
    notices: notices.map(({ text }) => text),
    isOpen: state.held.some((each) => each.seq === seq),
    isClosed: isClosed(state),
  }
  return { reader, view, actions: [], hold: ids.size > 0 ? hold : undefined }
}

export async function* eventsAfter(
  { store }: PluginHost,
  state: SessionState,
  seq: number,
  reader: Person,
): AsyncIterable<SessionEvent> {
  const projection = new Projection(reader, state)
  for (let after = seq; after < state.seq; after += CHUNK)
    yield* projection.events(await store.read(state.id, after, CHUNK))
}

export async function eventAt(
  { store }: PluginHost,
  state: SessionState,
  seq: number,
  reader: Person,
): Promise<SessionEvent | undefined> {
  const [event] = seq > 0 ? await store.read(state.id, seq - 1, 1) : []
  return event && new Projection(reader, state).event(event)
}

/** A message as it reads now, after any edit. */
export async function messageOf(
  host: PluginHost,
  state: SessionState,
  messageId: string,
  reader: Person,
): Promise<MessageView | undefined> {
  const isMeant = ({ id }: MessageView): boolean => id === messageId
  return (await viewWith(host, state, reader, ({ messages }) => messages.some(isMeant))).messages.find(isMeant)
}

async function* backwardsFrom(
  { store }: PluginHost,
  state: SessionState,
  seq: number,
  reader: Person,
): AsyncIterable<SessionEvent> {
  const projection = new Projection(reader, state)
  for (let end = seq; end > 0; end -= CHUNK) {
    const after = Math.max(0, end - CHUNK)
    yield* projection.events(await store.read(state.id, after, end - after)).toReversed()
  }
}

/** The text of the step that ended with this event, and its turn. */
export async function textOfStep(
  host: PluginHost,
  state: SessionState,
  { seq, stepId }: { seq: number; stepId: string },
  reader: Person,
): Promise<{ text: string; turnId?: string }> {
  const pieces: SessionEvent<'text_written'>[] = []
  let turnId: string | undefined
  for await (const event of backwardsFrom(host, state, seq, reader)) {
    if (event.type === 'text_written' && event.stepId === stepId && !event.thought) pieces.push(event)
    if (event.type !== 'step_started' || event.stepId !== stepId) continue
    turnId = event.turnId
    break
  }
  return { text: pieces.reduceRight((whole, { offset, text }) => whole.slice(0, offset) + text, ''), turnId }
}

/** The numbers of the messages in the batch that closed with this event. */
export async function numbersOfBatch(
  host: PluginHost,
  state: SessionState,
  { seq, batchId }: SessionEvent<'batch_closed'>,
  reader: Person,
): Promise<number[]> {
  const numbers: number[] = []
  let earliestMs: number | undefined
  for await (const event of backwardsFrom(host, state, seq, reader)) {
    if (toMs(event.at) < (earliestMs ?? 0)) break
    if (event.type === 'clock_jumped' && earliestMs !== undefined) earliestMs -= event.byMs
    if (!('batchId' in event) || event.batchId !== batchId) continue
    earliestMs ??= event.seq < seq ? toMs(event.at) - host.config.batch.maxWaitMs : undefined
    if (event.type === 'message_received') numbers.push(event.number)
  }
  return numbers.reverse()
}
