import { z } from 'zod'
import { describeIssues } from '../../config/fields.ts'
import { causeOf } from '../../core/errors.ts'
import type { Step } from '../../runtime/agent.ts'
import type { QuestionView } from '../../view/types.ts'

export const ASK = 'ask_question'
export const RECOMMEND = 'recommend_verdict'

/** It reads the same once the question is answered, so that the start of the prompt stays as it was. */
const SENT =
  'The question was sent. The answer comes as a message, perhaps hours later. Do not assume it, or ask again.'

export const QUESTION_RESULTS: Record<QuestionView['state'], string> = {
  open: SENT,
  answered: SENT,
  expired: 'The question was sent, and its deadline passed with no answer. That is neither a yes nor a no.',
  withdrawn: 'The question was withdrawn with no answer.',
}

/** A tool that is no action: it speaks to the runtime, within the step. */
export interface OwnTool {
  description: string
  /** Built only when it is needed, which is in few steps. */
  input(): z.ZodType
  /** Whether a call of this step has taken effect. */
  hasRun: boolean
  /** Gives what the model is told. It never throws. */
  call(args: unknown): string
}

function ownTool<Args>(description: string, input: () => z.ZodType<Args>, run: (args: Args) => string): OwnTool {
  return {
    description,
    input,
    hasRun: false,
    call(args) {
      const parsed = input().safeParse(args)
      if (!parsed.success) return `Nothing was done. The arguments are not valid:\n${describeIssues(parsed.error)}`
      try {
        const result = run(parsed.data)
        this.hasRun = true
        return result
      } catch (error) {
        return `Nothing was done. ${causeOf(error)}`
      }
    },
  }
}

export function askTool(step: Step): OwnTool {
  const asked = new Set<string>()
  return ownTool(
    'Sends a question to a person who may be away, for a decision that only they can make. It does not wait. ' +
      'If they are in the conversation now, ask in your reply instead. Never use it to ask leave for a tool call.',
    () =>
      z.object({
        text: z.string().describe('The question.'),
        options: z.array(z.string()).optional().describe('Two to four short labels, or none for a free answer.'),
        context: z.string().optional().describe('What they need to know, without having read the conversation.'),
        deadline: z.string().optional().describe('Only if an answer is useless after some time, such as "2h".'),
      }),
    (question) => {
      if (asked.has(question.text)) return 'That question has been sent already.'
      step.ask({ ...question, deadline: question.deadline || undefined })
      asked.add(question.text)
      return QUESTION_RESULTS.open
    },
  )
}

export function recommendTool(step: Step): OwnTool {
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
