import { isPendingGated } from '../actions/results.ts'
import { type Decision, type Handlers, isParticipantsTurn, requireOpen, type Use } from '../decision.ts'
import { refuse } from '../errors.ts'
import { findStep } from '../events/turns.ts'
import { wasGivenOut } from '../ids.ts'
import { OPTION_LETTERS, readAnswer } from '../language/replies.ts'
import type { Incoming } from '../messages/incoming.ts'
import { OPERATORS } from '../people/people.ts'
import { may, requireRight } from '../people/rights.ts'
import { createSession, type NewSession } from '../session/creation.ts'
import type { AskedQuestion, Question, QuestionContent } from '../state/questions.ts'
import type { Round, Step } from '../state/turns.ts'
import { toIso, toMs } from '../time.ts'
import type { Person } from '../vocabulary.ts'
import { openWakes } from '../wakes/wakes.ts'

export interface Asking extends QuestionContent {
  deadlineMs?: number
}

interface Reply {
  by: Person
  via: string
  choice?: string
  text?: string
  /** When it was written, if it was heard only later. */
  sentMs?: number
}

export interface QuestionCommands {
  step_asked: Asking & { stepId: string; to?: typeof OPERATORS }
  /** A script's question, in a session of its own. Repeating it changes nothing. */
  script_asked: Asking & { asker: string; ifNew: NewSession }
  script_withdrew: { asker: string }
  answer: Reply & { questionId: string }
}

export const questionHandlers: Handlers<QuestionCommands> = {
  step_asked(decision, { stepId, to, text, options, context, deadlineMs }) {
    const found = findStep(decision.state, stepId)
    if (!found) return
    const { turn, round, step } = found
    if (wasAsked(round, step, text)) return decision.emit('question_repeated', { stepId })
    const addressing = to ? { to, askedFor: turn.startedBy } : { to: turn.startedBy }
    ask(decision, { text, options, context, deadlineMs }, { ...addressing, turnId: turn.id, stepId })
    if (to && isParticipantsTurn(decision.state))
      decision.say({ kind: 'operators_asked', text: decision.settings.sentences.operatorsAsked })
  },

  script_asked(decision, { text, options, context, deadlineMs, asker, ifNew }) {
    if (decision.state.seq > 0) return
    createSession(decision, ifNew)
    ask(decision, { text, options, context, deadlineMs }, { asker })
  },

  script_withdrew(decision, { asker }) {
    const question = decision.state.questions.find((question) => question.asker === asker)
    if (!question) return
    decision.emit('question_withdrawn', { questionId: question.id })
    endScriptSession(decision, asker)
  },

  answer(decision, { questionId, ...reply }) {
    const { state } = decision
    const question = state.questions.find(({ id }) => id === questionId)
    if (!question) {
      if (wasGivenOut(state, 'questions', questionId))
        refuse('wrong_state', 'That question has already been answered or withdrawn.')
      refuse('not_found', 'There is no such question in this session.')
    }
    requireOpen(state)
    requireRight(reply.by, 'answer', question.to === reply.by.name)
    answer(decision, question, reply)
  },
}

/** A model words a question anew each time, so after a cut-off its place in the step is what identifies it. */
function wasAsked({ asked, cutOffs }: Round, { askCount }: Step, text: string): boolean {
  return asked.includes(text) || (cutOffs > 0 && askCount < asked.length)
}

export function ask(decision: Decision, { deadlineMs, ...content }: Asking, origin: Partial<AskedQuestion>): void {
  const deadlineAt = deadlineMs === undefined ? undefined : toIso(decision.nowMs + deadlineMs)
  decision.emit('question_asked', {
    question: { id: decision.nextId('questions'), ...content, ...origin, deadlineAt },
  })
}

const mayAnswer = ({ to }: Question, by: Person): boolean => may(by, 'answer', to === by.name)

/** An answer that waited in a channel's backlog is not late for that. */
const wasInTime = ({ deadlineAt }: Question, sentMs = 0): boolean =>
  deadlineAt !== undefined && sentMs > 0 && sentMs < toMs(deadlineAt)

function answer(decision: Decision, question: Question, { by, via, choice, text, sentMs }: Reply): void {
  const letters: readonly string[] = OPTION_LETTERS.slice(0, question.options.length)
  const label = choice === undefined ? undefined : question.options[letters.indexOf(choice)]
  if (choice !== undefined && label === undefined) {
    const hint = letters.length > 0 ? `Choose one of ${letters.join(', ')}.` : 'It has no options; answer with text.'
    refuse('invalid_input', `That question has no option "${choice}". ${hint}`)
  }
  if (choice === undefined && !text?.trim()) refuse('invalid_input', 'An answer needs a choice or some text.')
  const isOverdue =
    question.expired || (question.deadlineAt !== undefined && toMs(question.deadlineAt) <= decision.nowMs)
  const late = isOverdue && !wasInTime(question, sentMs)
  decision.emit('question_answered', {
    answer: {
      questionId: question.id,
      question: question.text,
      choice,
      label,
      text: text || undefined,
      late,
      by: by.name,
      internal: question.to === OPERATORS || undefined,
    },
    via,
  })
  if (question.asker !== undefined) endScriptSession(decision, by.name)
}

/** A session that only carried a script's question would otherwise say "Waiting for you" for ever. */
function endScriptSession(decision: Decision, by: string): void {
  const { counts, batches, held } = decision.state
  if (counts.turns + batches.length + held.length + openWakes(decision.state).length === 0)
    decision.emit('session_ended', { by })
}

/** A message that chooses an option answers the only open question. */
export function useAsAnswer(decision: Decision, { by, text, sentMs }: Incoming): Use | undefined {
  const { questions, actions } = decision.state
  const [question, another] = questions.filter(
    (each) => (!each.expired || wasInTime(each, sentMs)) && mayAnswer(each, by),
  )
  if (!question || another || (sentMs ?? decision.nowMs) < toMs(question.at)) return undefined
  const said = readAnswer(text, question.options)
  const isChoice = OPTION_LETTERS.slice(0, question.options.length).some((letter) => letter === said.choice)
  // A script has no agent that would read a free answer out of the conversation.
  const isFreeAnswer = question.asker !== undefined && question.options.length === 0
  // A remark may object to an action that waits, and only an ordinary message holds that.
  if (!isFreeAnswer && (!isChoice || (said.text && actions.some(isPendingGated)))) return undefined
  return { control: 'answer', apply: () => answer(decision, question, { by, via: 'message', sentMs, ...said }) }
}

export function expireQuestions(decision: Decision): void {
  for (const { id, expired, deadlineAt } of decision.state.questions) {
    if (!expired && deadlineAt && toMs(deadlineAt) <= decision.nowMs)
      decision.emit('question_expired', { questionId: id })
  }
}

export function withdrawQuestions(decision: Decision): void {
  for (const { id } of decision.state.questions) decision.emit('question_withdrawn', { questionId: id })
}
