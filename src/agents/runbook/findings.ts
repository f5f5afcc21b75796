import type { ActionResult, Answer } from '../../core/vocabulary.ts'
import type { CommandResult } from '../tools/run-command.ts'
import { type Check, type CommandCheck, isQuestion } from './schema.ts'
import { saysTheSame } from './words.ts'

/** What a check showed. */
export interface Finding {
  check: Check
  /** `unclear` is an answer in the person's own words, where one of the options was expected. */
  state: 'passed' | 'failed' | 'unclear'
  /** Why it failed, or what the answer was. */
  note: string
  output: string
}

const PASSED = 'Passed.'
const FAILED = 'Failed: '

/** An action's output: a line that judges the command, and then what it printed. */
export function judgeCommand({ expect }: CommandCheck, result: CommandResult): { passed: boolean; text: string } {
  const fault = faultOf(expect, result)
  return { passed: fault === undefined, text: `${fault ? `${FAILED}${fault}.` : PASSED}\n${result.output}` }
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
export function findingOfAction(check: Check, action: Settled & { state: string }): Finding | undefined {
  const text = action.state === 'done' ? action.output : action.state === 'failed' ? action.reason : undefined
  if (typeof text !== 'string') return undefined
  const [judgement = '', ...lines] = text.split('\n')
  const output = lines.join('\n')
  if (judgement === PASSED) return { check, state: 'passed', note: '', output }
  return judgement.startsWith(FAILED)
    ? { check, state: 'failed', note: judgement.slice(FAILED.length), output }
    : undefined
}

export function findingOfAnswer(checks: readonly Check[], answer: Answer): Finding | undefined {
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
