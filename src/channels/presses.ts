import { refuse } from '../core/errors.ts'
import { fill } from '../core/sentences.ts'
import { checkTextSize } from '../runtime/sending.ts'
import type { QuestionView } from '../view/types.ts'
import { readAnswer } from './answer-text.ts'
import { actionsOutcome, isAnswerable, isUndecided, questionOutcome } from './cards.ts'
import type { Channel, Press, PressOutcome } from './channel.ts'
import { type Hub, hasCode, isRefusal, type Subject } from './hub.ts'
import { standingOf } from './lookup.ts'
import { sayEntry } from './outbox/entries.ts'
import { readPressValue, type Verb } from './press-values.ts'

interface Reply extends Press {
  subject: Subject
  verb: Verb
  via: string
}

/** Takes a press on a card. The same press again is taken too, and changes nothing. */
export async function takePress(hub: Hub, channel: Channel, press: Press): Promise<PressOutcome> {
  try {
    const meant = readPressValue(press.value) ?? refuse('invalid_input', 'That button is not one of ours.')
    const reply = { ...press, ...meant, via: channel.name }
    const take = meant.subject.kind === 'question' ? answer : decide
    // If somebody else got in between, a second look says who.
    await take(hub, reply).catch((error: unknown) =>
      hasCode(error, 'wrong_state') ? take(hub, reply) : Promise.reject(error),
    )
    return { taken: true }
  } catch (error) {
    if (!isRefusal(error)) throw error
    if (press.origin) await explain(hub, channel, press.origin, error.message)
    return { taken: false, reason: error.message }
  }
}

/** Tells a person why their message or press was refused. */
export async function explain(
  hub: Hub,
  channel: Channel,
  origin: { id: string; to: string },
  cause: string,
): Promise<void> {
  const entry = sayEntry(channel.name, origin, fill(hub.sentences.notTaken, { cause }), hub.host.clock.now())
  if (await hub.outbox.get(entry.key)) return
  await hub.outbox.put(entry.key, entry)
  hub.wake()
}

async function answer(hub: Hub, { subject, verb, via, by, text = '' }: Reply): Promise<void> {
  const { host } = hub
  const question = (await standingOf(host, subject)).question ?? refuse('not_found', 'There is no such question.')
  checkTextSize(host.config.limits, text)
  const said = verb === 'text' ? readAnswer(text, question.options) : { choice: verb, text: text.trim() || undefined }
  if (isAnswerable(question)) {
    await host.dispatch(subject.sessionId, { type: 'answer', questionId: question.id, by, via, ...said })
    return
  }
  const first = question.answer
  const isRepeat =
    first?.via === via && first.by === by.name && first.choice === said.choice && first.text === said.text
  if (!isRepeat) refuse('wrong_state', questionOutcome(hub.sentences, withoutText(question)) ?? '')
}

/** A refusal may be read in another place than the answer was. */
const withoutText = ({ answer, ...question }: QuestionView): QuestionView => ({
  ...question,
  answer: answer && { ...answer, text: answer.choice ? undefined : '…' },
})

async function decide(hub: Hub, { subject, verb, via, by, text }: Reply): Promise<void> {
  const { host } = hub
  const { actions } = await standingOf(host, subject)
  if (actions.length === 0) refuse('not_found', 'There is no such action.')
  const undecided = actions.filter(isUndecided)
  if (undecided.length === 0) {
    const isRepeat = actions.some(({ state, passed, settledBy }) =>
      verb === 'approve' ? passed?.by === by.name : state === 'rejected' && settledBy === by.name,
    )
    if (!isRepeat) refuse('wrong_state', actionsOutcome(hub.sentences, actions))
  } else if (verb === 'approve') {
    const cards = (await hub.placements.get(subject.ids[0] ?? ''))?.cards ?? []
    if (cards.some(({ channel, posted }) => channel === via && posted?.shortened))
      refuse('too_large', hub.sentences.cardShortened)
    for (const { id } of undecided) await host.runtime.approve(subject.sessionId, id, {}, by)
  } else {
    // Rejecting the first cancels those behind it.
    await host.runtime.reject(subject.sessionId, undecided[0]?.id ?? '', { reason: text?.trim() }, by)
  }
}
