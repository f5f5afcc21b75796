import { CHECK_FAILED } from '../../core/actions/check-results.ts'
import type { ActionResult, Answer } from '../../core/vocabulary.ts'
import { ActionFailed, OutcomeUnknown } from '../../runtime/agent/tool-errors.ts'
import type { CommandResult } from '../tools/run-command.ts'
import { type Check, type CommandCheck, isQuestion } from './schema.ts'
import { saysTheSame } from './words.ts'

/** What a check showed. */
export interface CheckFinding {
  check: Check
  /** `unclear` is an answer in the person's own words, where one of the options was expected. */
  state: 'passed' | 'failed' | 'unclear'
  /** Why it failed, or what the answer was. */
  note: string
  output: string
  /** The command that ran, if it was not the runbook's. */
  ranInstead?: string
}

const PASSED = 'Passed.\n'

/** The output of a check that passed. For any other it throws, so that the action ends as the check did. */
export function judgeCommand({ expect, stopOnFailure }: CommandCheck, result: CommandResult): string {
  const { exitCode, wasKilled, ending, output, refusal } = result
  if (wasKilled && exitCode !== expect.exitCode) throw new OutcomeUnknown(`The command ${ending}.`, { output })
  const fault = faultOf(expect, result)
  const reason = `${CHECK_FAILED}${fault}. ${refusal.text}`.trim()
  if (fault) throw new ActionFailed(reason, { output, othersGoOn: !stopOnFailure })
  return PASSED + output
}

function faultOf(expect: CommandCheck['expect'], { exitCode, ending, output }: CommandResult): string | undefined {
  if (exitCode !== expect.exitCode) return `it ${ending}${expect.exitCode === 0 ? '' : `, not ${expect.exitCode}`}`
  if (expect.output && !output.includes(expect.output)) return `its output lacks ${JSON.stringify(expect.output)}`
  if (expect.pattern && !expect.pattern.test(output)) return `its output does not match ${expect.pattern.source}`
  return undefined
}

type Settled = Pick<ActionResult, 'args' | 'output' | 'reason'>

export const checkOf = (checks: readonly Check[], { args }: Settled): Check | undefined =>
  checks.find(({ name }) => name === Object(args).name)

export const checkAsking = (checks: readonly Check[], question: string): Check | undefined =>
  checks.find((check) => isQuestion(check) && check.question === question)

/** Undefined unless the command ran to its end. */
export function findingOfAction(check: Check, action: Settled & { state: string }): CheckFinding | undefined {
  const { state, args, reason } = action
  const output = typeof action.output === 'string' ? action.output : ''
  const command = String(Object(args).command)
  const ran = { check, ranInstead: !isQuestion(check) && command === check.command ? undefined : command }
  if (state === 'done' && output.startsWith(PASSED))
    return { ...ran, state: 'passed', note: '', output: output.slice(PASSED.length) }
  if (state === 'failed' && reason?.startsWith(CHECK_FAILED))
    return { ...ran, state: 'failed', note: reason.slice(CHECK_FAILED.length), output }
  return undefined
}

export function findingOfAnswer(checks: readonly Check[], answer: Answer): CheckFinding | undefined {
  const check = checkAsking(checks, answer.question)
  if (!check || !isQuestion(check)) return undefined
  const given = answer.label ?? answer.text ?? ''
  const expected = check.expect.answer
  const passed = expected === undefined || saysTheSame(given, expected)
  const isOwnWords = answer.label === undefined && check.options.length > 0
  return {
    check,
    state: passed ? 'passed' : isOwnWords ? 'unclear' : 'failed',
    note: passed ? '' : `the answer was not "${expected}".`,
    output: [answer.label, answer.text].filter(Boolean).join('\n'),
  }
}
