import { formatDuration } from '../config/duration.ts'
import { OPTION_LETTERS } from '../core/questions.ts'
import { fill, type Sentences } from '../core/sentences.ts'
import { toMs } from '../core/time.ts'
import type { ActionView, QuestionView } from '../view/types.ts'
import { localTime } from './active-hours.ts'
import type { Card, Channel } from './channel.ts'
import type { Hub, Subject } from './hub.ts'
import type { Standing } from './lookup.ts'
import { pressValue } from './press-values.ts'

type Face = Omit<Card, 'kind' | 'shortenedNote'>

export const isUndecided = ({ state, passed }: ActionView): boolean =>
  !passed && (state === 'awaiting_approval' || state === 'undo_window' || state === 'held')

export const isAnswerable = ({ state }: QuestionView): boolean => state === 'open' || state === 'expired'

/** The card for a subject as it stands now. `announcement` is an undo window's own sentence. */
export function cardOf(hub: Hub, channel: Channel, subject: Subject, standing: Standing, announcement = ''): Card {
  const { question, actions, view } = standing
  const words = hub.sentences
  const face = question
    ? questionFace(hub, channel, subject, question)
    : actionFace(words, channel, subject, actions, announcement)
  if (question?.asker) face.details.push({ label: words.askerLabel, text: question.asker })
  // In a session's own thread everybody knows what it is about.
  else if (view.channel?.name !== channel.name)
    face.details.push({ label: words.sessionLabel, text: view.title ?? view.id })
  const controls = face.settled ? { buttons: [], input: undefined } : {}
  return { kind: subject.kind, shortenedNote: words.cardShortened, ...face, ...controls }
}

function questionFace(hub: Hub, channel: Channel, subject: Subject, question: QuestionView): Face {
  const { sentences: words, host } = hub
  const { text, options, context, deadlineAt } = question
  const deadline = deadlineAt && localTime(toMs(deadlineAt), host.config.timeZone)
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
    input: { label: words.answerLabel, button: words.sendButton, value: pressValue(subject, 'text') },
    note: questionOutcome(words, question) ?? (channel.buttons ? undefined : words.answerByReply),
    settled: !isAnswerable(question),
  }
}

export function questionOutcome(words: Sentences, { state, answer }: QuestionView): string | undefined {
  if (state === 'expired') return words.cardExpired
  if (state === 'withdrawn') return words.cardWithdrawn
  if (!answer) return undefined
  const said = [answer.choice && `${answer.choice}) ${answer.label}`, answer.text].filter(Boolean).join(' — ')
  return fill(answer.late ? words.cardAnsweredLate : words.cardAnswered, { by: answer.by, answer: said })
}

function actionFace(
  words: Sentences,
  channel: Channel,
  subject: Subject,
  actions: ActionView[],
  announcement: string,
): Face {
  const [first] = actions
  const isApproval = subject.kind === 'approval'
  const settled = !actions.some(isUndecided)
  const hint = isApproval && !channel.buttons ? words.approveByReply : undefined
  return {
    title: isApproval ? words.approvalTitle : words.undoTitle,
    text: isApproval ? (first?.description ?? '') : announcement,
    options: [],
    details: isApproval && first ? approvalDetails(words, first) : [],
    buttons: [
      {
        label: isApproval ? words.approveButton : words.proceedButton,
        value: pressValue(subject, 'approve'),
        binding: true,
      },
      { label: isApproval ? words.rejectButton : words.cancelButton, value: pressValue(subject, 'reject') },
    ],
    note: settled ? actionsOutcome(words, actions) : hint,
    settled,
  }
}

function approvalDetails(words: Sentences, { args, why, estimateMs }: ActionView): Card['details'] {
  const details = [{ label: words.argumentsLabel, text: JSON.stringify(args) }]
  if (why) details.push({ label: words.reasonLabel, text: why })
  if (estimateMs !== undefined) details.push({ label: words.estimateLabel, text: formatDuration(estimateMs) })
  return details
}

export function actionsOutcome(words: Sentences, actions: readonly ActionView[]): string {
  const outcomes = actions.map(({ state, passed, settledBy = '' }) => {
    if (state === 'rejected') return fill(words.cardRejected, { by: settledBy })
    if (state === 'superseded') return words.cardSuperseded
    if (state === 'cancelled' || !passed) return words.cardCancelled
    return passed.by ? fill(words.cardApproved, { by: passed.by }) : words.cardPassed
  })
  return [...new Set(outcomes)].join(' ')
}
