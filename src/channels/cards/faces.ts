import { formatDuration } from '../../config/duration.ts'
import { OPTION_LETTERS } from '../../core/language/replies.ts'
import { fill } from '../../core/language/sentences.ts'
import { toIso, toMs } from '../../core/time.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Sentences } from '../../extended-core.ts'
import { saidSince } from '../../view/around-actions.ts'
import type { ActionView, QuestionView, SessionView } from '../../view/types.ts'
import { CONFINEMENT_LABELS, groundsOf } from '../../view/wording/actions.ts'
import { localTime } from '../active-hours.ts'
import { hasButtons } from '../capabilities.ts'
import type { Card, Channel, Face } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import type { Placement } from '../records.ts'
import { isStaff } from '../sessions/readers.ts'
import type { CardFacts, RequestFacts } from './facts.ts'
import { holdFace, pauseFace, workFace } from './halt-faces.ts'
import { pressValue } from './press-values.ts'
import { actionsOutcome, isOtherShowing, openActions } from './showings.ts'
import type { CardSubject } from './subjects.ts'
import { quotesOf, replyHint } from './wording.ts'

export const isAnswerable = ({ state }: QuestionView): boolean => state === 'open' || state === 'expired'

export const describeAll = (actions: readonly ActionView[]): string =>
  actions.map(({ description }) => description).join(', then ')

/** The card for a subject as it stands now. It holds nothing but what the facts's reader may read. */
export function cardOf(env: ChannelsEnv, placement: Placement, facts: CardFacts): Card {
  const { question, view } = facts
  const words = env.sentences
  const face = faceOf(env, placement, facts)
  if (question?.asker) face.details.push({ label: words.askerLabel, text: question.asker })
  // In a session's own thread everybody knows what it is about.
  else if (placement.inHome) face.details.push({ label: words.sessionLabel, text: view.title ?? view.id })
  // Values that are too long for a service would have it refuse the whole card.
  const channel = env.channel(placement.channel)
  const areTooLong = channel.buttons && !hasButtons(channel)
  const controls = face.settled || areTooLong ? { buttons: [], input: undefined } : {}
  return { kind: placement.subject.kind, shortenedNote: words.cardShortened, ...face, ...controls }
}

function faceOf(env: ChannelsEnv, placement: Placement, facts: CardFacts): Face {
  const { channel: name, subject, atMs } = placement
  const { question, request, pause, hold, view } = facts
  const channel = env.channel(name)
  if (subject.kind === 'work') return workFace(env.sentences, subject)
  if (question) return questionFace(env, channel, placement, question, facts.reader)
  if (request) return takeOverFace(env.sentences, channel, subject, request, view)
  if (pause) return pauseFace(env.sentences, channel, placement, facts, pause)
  if (hold) return holdFace(env.sentences, channel, placement, hold)
  const text = subject.kind === 'undo' ? announcementOf(env, facts, atMs) : describeAll(facts.actions)
  return actionFace(env.sentences, channel, subject, facts, text)
}

/** The notice of the undo window that opened at `atMs`. One that its reader may not read is worded anew. */
export function announcementOf({ sentences, host }: ChannelsEnv, { view, actions }: CardFacts, atMs: number): string {
  const [first] = actions
  const notice = view.notices.findLast(
    ({ kind, at, actionIds }) => kind === 'undo' && at === toIso(atMs) && first && actionIds?.includes(first.id),
  )
  const template = first?.waitsFor === 'button' ? sentences.undoByButton : sentences.undo
  const values = { action_description: describeAll(actions), delay_seconds: host.config.undo.windowMs / 1000 }
  return notice?.text ?? fill(template, values)
}

function questionFace(
  env: ChannelsEnv,
  channel: Channel,
  { subject, inHome }: Placement,
  question: QuestionView,
  reader: Person,
): Face {
  const { sentences: words, host } = env
  const { text, options, context, deadlineAt } = question
  const deadline = deadlineAt && localTime(toMs(deadlineAt), reader.timeZone ?? host.config.timeZone)
  const hasField = channel.inputs !== false
  // In a session's own thread, words that quote no card are a message to the agent.
  const hint = hasField || inHome ? replyHint(words, channel, 'question') : words.answerByQuote
  return {
    title: words.questionTitle,
    text,
    options,
    context: context ? { label: words.contextLabel, text: context } : undefined,
    details: deadline ? [{ label: words.deadlineLabel, text: deadline }] : [],
    buttons: OPTION_LETTERS.slice(0, options.length).map((letter, index) => ({
      label: `${letter}) ${options[index]}`,
      value: pressValue(subject, letter),
    })),
    input: hasField
      ? { label: words.answerLabel, button: words.sendButton, value: pressValue(subject, 'text') }
      : undefined,
    note: questionOutcome(words, question) ?? (hasButtons(channel) && hasField ? undefined : hint),
    settled: !isAnswerable(question),
  }
}

export function questionOutcome(words: Sentences, { state, answer }: QuestionView): string | undefined {
  if (state === 'expired') return words.cardExpired
  if (state === 'withdrawn') return words.cardWithdrawn
  if (!answer) return state === 'answered' ? words.cardAnsweredByStaff : undefined
  const said = [answer.choice && `${answer.choice}) ${answer.label}`, answer.text].filter(Boolean).join(' — ')
  if (said === '') return fill(words.cardAnsweredBy, { by: answer.by })
  return fill(answer.late ? words.cardAnsweredLate : words.cardAnswered, { by: answer.by, answer: said })
}

function actionFace(words: Sentences, channel: Channel, subject: CardSubject, facts: CardFacts, text: string): Face {
  const { reader, view, actions } = facts
  const [first] = actions
  const isApproval = subject.kind === 'approval'
  const settled = openActions(subject, facts).length === 0
  // An old card must not show what its action has become, as if that had been decided there.
  const hasChanged = isApproval && first !== undefined && isOtherShowing(subject, first)
  const reasonHint = channel.inputs === false ? words.reasonByReply : undefined
  const approvalHint = hasButtons(channel) ? reasonHint : replyHint(words, channel, 'approval')
  const hint = isApproval ? approvalHint : undefined
  return {
    title: isApproval ? words.approvalTitle : words.undoTitle,
    text: hasChanged ? words.cardChanged : text,
    options: [],
    details:
      isApproval && first && !hasChanged && isStaff(reader)
        ? [
            ...approvalDetails(words, first),
            ...(settled ? [] : quotesOf(words, words.saidSinceLabel, saidSince(view, first))),
          ]
        : [],
    buttons: [
      {
        label: isApproval ? words.approveButton : words.proceedButton,
        value: pressValue(subject, 'approve'),
        binding: true,
      },
      { label: isApproval ? words.rejectButton : words.cancelButton, value: pressValue(subject, 'reject') },
    ],
    note: settled ? actionsOutcome(words, subject, facts) : hint,
    settled,
  }
}

function approvalDetails(words: Sentences, action: ActionView): Card['details'] {
  const { args, why, estimateMs, confinement } = action
  const details = [{ label: words.argumentsLabel, text: JSON.stringify(args) }]
  if (why) details.push({ label: words.reasonLabel, text: why })
  if (estimateMs !== undefined) details.push({ label: words.estimateLabel, text: formatDuration(estimateMs) })
  const grounds = groundsOf(action)
  if (grounds) details.push({ label: words.gateLabel, text: grounds })
  if (confinement) details.push({ label: words.sandboxLabel, text: CONFINEMENT_LABELS[confinement] })
  return details
}

function takeOverFace(
  words: Sentences,
  channel: Channel,
  subject: CardSubject,
  request: RequestFacts,
  { owner }: SessionView,
): Face {
  return {
    title: words.takeOverTitle,
    text: request.reason || words.cardNoReason,
    options: [],
    details: owner ? [{ label: words.ownerLabel, text: owner.name }] : [],
    buttons: [{ label: words.takeOverButton, value: pressValue(subject, 'approve') }],
    note: requestOutcome(words, request) ?? (hasButtons(channel) ? undefined : replyHint(words, channel, 'take_over')),
    settled: request.end !== undefined,
  }
}

export function requestOutcome(words: Sentences, { end }: RequestFacts): string | undefined {
  if (end?.type === 'taken_over') return fill(words.cardTakenOver, { by: end.by })
  if (end?.type === 'given_back' && end.by) return fill(words.cardDeclined, { by: end.by })
  return end && (end.type === 'given_back' ? words.takeOverDeclined : words.cardClosed)
}
