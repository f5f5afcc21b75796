import { z } from 'zod'
import { OPERATORS } from '../../../core/people/people.ts'
import type { Step } from '../../../runtime/agent/agent.ts'
import type { QuestionView } from '../../../view/types.ts'
import { hasParticipants, isParticipantsCall } from '../../audience.ts'
import { MEMORY_TOOLS, memoryTools } from './memory-tools.ts'
import { type OwnTool, ownTool } from './own-tool.ts'
import { REMINDER_TOOLS, reminderTools } from './reminder-tools.ts'

export const ASK = 'ask_question'
const RECOMMEND = 'recommend_verdict'
export const TAKE_OVER = 'request_take_over'
export const WITHDRAW = 'withdraw_call'
export const OWN_TOOLS = [ASK, RECOMMEND, TAKE_OVER, WITHDRAW, ...REMINDER_TOOLS, ...MEMORY_TOOLS]

/** It reads the same once the question is answered, so that the start of the prompt stays as it was. */
const SENT =
  'The question was sent. The answer comes as a message, perhaps hours later. Do not assume it, or ask again.'

const QUESTION_RESULTS: Record<QuestionView['state'], string> = {
  open: SENT,
  answered: SENT,
  expired: 'The question was sent, and its deadline passed with no answer. That is neither a yes nor a no.',
  withdrawn: 'The question was withdrawn with no answer.',
}

const INTERNAL_QUESTION = '[Internal: participants cannot read this question. Do not repeat it to them.]'

export const questionResult = (state: QuestionView['state'], isInternal: boolean): string =>
  isInternal ? `${QUESTION_RESULTS[state]}\n${INTERNAL_QUESTION}` : QUESTION_RESULTS[state]

interface Abilities {
  asks?: boolean
  recommends?: boolean
  reminds?: boolean
  requestsTakeOver?: boolean
  /** Whether this turn has any tool that is an action. */
  canPropose: boolean
}

/** They are the same in each step of a turn, whether or not anything waits, so that a provider's cache holds. */
export function ownToolsFor(step: Step, abilities: Abilities): Map<string, OwnTool> {
  const { asks = true, recommends = true, reminds = true, requestsTakeOver = true, canPropose } = abilities
  const tools = new Map<string, OwnTool>()
  if (asks) tools.set(ASK, askTool(step))
  if (isParticipantsCall(step)) {
    if (requestsTakeOver) tools.set(TAKE_OVER, takeOverTool(step))
    if (canPropose) tools.set(WITHDRAW, withdrawTool(step))
  } else if (recommends && step.outcomes.length > 0) tools.set(RECOMMEND, recommendTool(step))
  const personal = [...(reminds ? reminderTools(step) : []), ...(step.memory ? memoryTools(step.memory) : [])]
  return new Map([...tools, ...personal])
}

const ASKS_ANYBODY =
  'Sends a question to a person who may be away, for a decision that only they can make. It does not wait. ' +
  'If they are in the conversation now, ask in your reply instead. Never use it to ask leave for a tool call.'

const ASKS_STAFF_TOO =
  'Sends a question that may be answered later. It does not wait. With "to": "operators" it goes to staff, for a ' +
  'decision or a fact that only they have, and participants cannot read it. Without "to", the person whose turn it is ' +
  'gets it, with its context, but they are better asked in your reply. Never use it to ask leave for a tool call.'

function askTool(step: Step): OwnTool {
  const asked = new Set<string>()
  const isShared = hasParticipants(step.people)
  function input(): z.ZodType<Parameters<Step['ask']>[0]> {
    const question = z.object({
      text: z.string().describe('The question.'),
      options: z.array(z.string()).optional().describe('Two to four short labels, or none for a free answer.'),
      context: z.string().optional().describe('What they need to know, without having read the conversation.'),
      deadline: z.string().optional().describe('Only if an answer is useless after some time, such as "2h".'),
    })
    const to = z.enum([OPERATORS]).optional().describe('Always give it if the question is meant for staff.')
    return isShared ? question.extend({ to }) : question
  }
  return ownTool(isShared ? ASKS_STAFF_TOO : ASKS_ANYBODY, input, (question) => {
    if (asked.has(question.text)) return 'That question has been sent already.'
    step.ask({ ...question, deadline: question.deadline || undefined })
    asked.add(question.text)
    return questionResult('open', isShared && (question.to === OPERATORS || !isParticipantsCall(step)))
  })
}

function takeOverTool(step: Step): OwnTool {
  return ownTool(
    'Asks an operator to take this conversation over. Use it when the participant asks for a person, or when you ' +
      'cannot help them. For one decision or fact, a question to operators is enough.',
    () => z.object({ reason: z.string().optional().describe('Why, in a sentence. Only operators read it.') }),
    ({ reason }) => {
      step.requestTakeOver(reason?.trim() || undefined)
      return 'Operators have been asked, and the participant has been told so. Do not promise when, or that, somebody will come. Until then, go on helping.'
    },
  )
}

function withdrawTool(step: Step): OwnTool {
  return ownTool(
    'Takes back a call of yours that still waits for an operator, when the participant no longer wants it.',
    () => z.object({ id: z.string().describe('As the list of waiting calls gives it.') }),
    ({ id }) => {
      const ids = step.waiting.map(({ actionId }) => actionId)
      if (!ids.includes(id)) throw new Error(`No call with that id waits. Those that do: ${ids.join(', ') || 'none'}.`)
      step.withdraw(id)
      return 'It is taken back, and will not run. Tell the participant, if you have not yet.'
    },
  )
}

function recommendTool(step: Step): OwnTool {
  return ownTool(
    "Recommends a verdict on the session's goal to the operator, who alone can record it. Use it only when results " +
      'that you have already seen settle the goal: not when you are unsure, and not for an ordinary answer.',
    () =>
      z.object({
        outcome: z.enum(step.outcomes),
        rationale: z.string().min(1).describe('The evidence, in a sentence or two.'),
      }),
    ({ outcome, rationale }) => {
      if (step.purpose === 'parallel') throw new Error('A verdict is for the main work to recommend.')
      step.recommend(outcome, rationale)
      return 'The operator is shown your recommendation. Say what you found, if you have not yet, and nothing about concluding.'
    },
  )
}
