import { hasCode, refuse } from '../../core/errors.ts'
import { readAnswer } from '../../core/language/replies.ts'
import { nameIn } from '../../core/people/people.ts'
import { requireRight } from '../../core/people/rights.ts'
import type { Person } from '../../core/vocabulary.ts'
import { checkTextSize } from '../../runtime/messages/checking.ts'
import { errorFor } from '../../view/audience/projection.ts'
import type { QuestionView } from '../../view/types.ts'
import { isAnswerable, questionOutcome, requestOutcome } from '../cards/faces.ts'
import { factsOf, shownTo } from '../cards/facts.ts'
import { holdOutcome, pauseOutcome } from '../cards/halt-faces.ts'
import { type Pressed, type PressVerb, readPressValue } from '../cards/press-values.ts'
import { actionsOutcome, isOtherShowing, isUndecided, openActions } from '../cards/showings.ts'
import { type CardSubject, workId } from '../cards/subjects.ts'
import type { Channel, Press, PressOutcome } from '../channel.ts'
import { isRefusal } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { stateOf } from '../sessions/log-reading.ts'
import { isStaff, personBehind, readerAt } from '../sessions/readers.ts'
import { sendOn } from './commands.ts'
import { explain } from './explaining.ts'

interface Reply {
  subject: CardSubject
  verb: PressVerb
  via: string
  by: Person
  text?: string
  sentMs?: number
  /** Who will read a refusal. */
  reader: Person
}

const TAKERS = {
  question: answer,
  approval: decide,
  undo: decide,
  take_over: takeOver,
  pause: resume,
  held: release,
  work: stop,
}

/** Takes a press on a card. The same press again is taken too, and changes nothing. */
export async function takePress(env: ChannelsEnv, channel: Channel, press: Press): Promise<PressOutcome> {
  return takeReply(env, channel, await readPressValue(env.references, press.value), press)
}

/** Takes what a press, or a typed reply to a card, was read as. */
export async function takeReply(
  env: ChannelsEnv,
  channel: Channel,
  meant: Pressed | 'lost' | undefined,
  press: Omit<Press, 'value'> & { sentMs?: number },
): Promise<PressOutcome> {
  const { text, origin, sentMs } = press
  let reader: Person | undefined
  try {
    if (!meant) refuse('invalid_input', 'That button is not one of ours.')
    if (meant === 'lost') refuse('wrong_state', env.sentences.cardLost)
    if (press.ifStop && meant.verb !== 'reject')
      return { taken: false, reason: 'An earlier event must be taken first.' }
    const by = await personBehind(env, channel, press.by)
    // Both the person and the thread get a refusal, so it is worded for the one who may read less.
    const place = origin && (await readerAt(env, channel, origin.to))
    reader = place && !isStaff(place) ? place : by
    if (await isLost(env, meant.subject)) refuse('wrong_state', env.sentences.cardLost)
    const reply = { ...meant, via: channel.name, by, text, sentMs, reader }
    const take = TAKERS[meant.subject.kind]
    // If somebody else got in between, a second look says who.
    await take(env, reply).catch((error: unknown) =>
      hasCode(error, 'wrong_state') ? take(env, reply) : Promise.reject(error),
    )
    return { taken: true }
  } catch (error) {
    if (!isRefusal(error)) throw error
    const reason = errorFor(reader, error).message
    if (origin) await explain(env, channel, origin, reason)
    return { taken: false, reason }
  }
}

/** Whether a card is from before a restore and not open in the backup, so that its ids may now mean something else. */
async function isLost(env: ChannelsEnv, { ids, seq, restoredMs }: CardSubject): Promise<boolean> {
  if (restoredMs === env.restoredMs) return false
  const cards = await env.cardsAbout(ids[0])
  return !cards.some(({ subject }) => subject.seq === seq && subject.restoredMs === restoredMs)
}

/** The name by which the session's log knows who pressed; undefined if they have not acted there. */
const nameOf = async ({ host }: ChannelsEnv, { sessionId }: CardSubject, by: Person): Promise<string | undefined> =>
  nameIn(await stateOf(host, sessionId), by)

async function answer(env: ChannelsEnv, { subject, verb, via, by, text = '', sentMs, reader }: Reply): Promise<void> {
  const { host } = env
  const whole = await factsOf(host, subject)
  const question = whole.question ?? refuse('not_found', 'There is no such question.')
  const name = await nameOf(env, subject, by)
  requireRight(by, 'answer', name !== undefined && question.to === name)
  checkTextSize(host.config.limits, text)
  const said = verb === 'text' ? readAnswer(text, question.options) : { choice: verb, text: text.trim() || undefined }
  if (isAnswerable(question)) {
    await host.dispatch(subject.sessionId, { type: 'answer', questionId: question.id, by, via, sentMs, ...said })
    return
  }
  const first = question.answer
  const isRepeat = first?.via === via && first.by === name && first.choice === said.choice && first.text === said.text
  if (isRepeat) return
  const shown = (await shownTo(host, subject, whole, reader)).question
  refuse(
    'wrong_state',
    (shown && questionOutcome(env.sentences, withoutText(shown))) ?? env.sentences.cardAnsweredByStaff,
  )
}

/** A refusal may be read in another place than the answer was. */
const withoutText = ({ answer, ...question }: QuestionView): QuestionView => ({
  ...question,
  answer: answer && { ...answer, text: answer.choice || !answer.text ? undefined : '…' },
})

async function decide(env: ChannelsEnv, { subject, verb, via, by, text, reader }: Reply): Promise<void> {
  const { host } = env
  if (subject.kind === 'approval') requireRight(by, 'approve')
  const whole = await factsOf(host, subject)
  const { actions } = whole
  if (actions.length === 0) refuse('not_found', 'There is no such action.')
  // Calling an action off is safe from any of its cards.
  const undecided = verb === 'approve' ? openActions(subject, whole) : actions.filter(isUndecided)
  const [first] = undecided
  if (!first) {
    const name = await nameOf(env, subject, by)
    const deciders = actions
      .filter((action) => verb !== 'approve' || !isOtherShowing(subject, action))
      .map(({ state, passed, settledBy }) =>
        verb === 'approve' ? passed?.by : state === 'rejected' ? settledBy : undefined,
      )
    if (name !== undefined && deciders.includes(name)) return
    refuse('wrong_state', actionsOutcome(env.sentences, subject, await shownTo(host, subject, whole, reader)))
  } else if (verb === 'approve') {
    const cards = (await env.placements.get(subject.ids[0]))?.cards ?? []
    if (cards.some((card) => card.channel === via && card.subject.seq === subject.seq && card.posted?.shortened))
      refuse('too_large', env.sentences.cardShortened)
    for (const { id, announcedSeq } of undecided)
      await host.runtime.approve(subject.sessionId, id, { announcedSeq }, by)
  } else {
    // Rejecting the first cancels those behind it.
    await host.runtime.reject(subject.sessionId, first.id, { reason: text?.trim() }, by)
  }
}

/** A card stands for one request. Once that is over it does nothing, so an old press never takes a session anew. */
async function takeOver(env: ChannelsEnv, { subject, by, reader }: Reply): Promise<void> {
  const { host } = env
  requireRight(by, 'take_over')
  const whole = await factsOf(host, subject)
  const { end } = whole.request ?? refuse('not_found', 'There is no such request.')
  if (!end) return host.runtime.takeOver(subject.sessionId, {}, by)
  if (end.type === 'taken_over' && end.by === (await nameOf(env, subject, by))) return
  const { request } = await shownTo(host, subject, whole, reader)
  refuse('wrong_state', (request && requestOutcome(env.sentences, request)) ?? env.sentences.cardClosed)
}

/** A card stands for one pause, so an old press never grants anything anew. */
async function resume(env: ChannelsEnv, { subject, by, reader }: Reply): Promise<void> {
  const { host } = env
  const whole = await factsOf(host, subject)
  const { end } = whole.pause ?? refuse('not_found', 'There is no such pause.')
  if (!end) return host.runtime.resume(subject.sessionId, by)
  if (end.type === 'session_resumed' && end.by !== undefined && end.by === (await nameOf(env, subject, by))) return
  const { pause } = await shownTo(host, subject, whole, reader)
  refuse('wrong_state', (pause && pauseOutcome(env.sentences, pause)) ?? env.sentences.cardPauseOver)
}

async function release(env: ChannelsEnv, { subject, by }: Reply): Promise<void> {
  const { host, sentences } = env
  const hold = (await factsOf(host, subject)).hold ?? refuse('not_found', 'There is no such message.')
  const outcome = holdOutcome(sentences, hold)
  if (outcome === undefined) await sendOn(env, await stateOf(host, subject.sessionId), hold.seq, by)
  else if (outcome !== sentences.cardSentOn) refuse('wrong_state', outcome)
}

/** A card stands for one turn, so an old press never stops a later one. */
async function stop({ host }: ChannelsEnv, { subject, by }: Reply): Promise<void> {
  const state = await stateOf(host, subject.sessionId)
  const { turn, stopped } = state
  if (turn && workId(state, turn.id) === subject.ids[0]) await host.runtime.stop(state.id, { turnId: turn.id }, by)
  else if (!stopped) refuse('wrong_state', 'That turn is already over.')
}
