import type { ActionResult } from '../vocabulary.ts'

type Result = Pick<ActionResult, 'state' | 'output' | 'reason'>

/** Starts the reason of a runbook's check that ran to its end, and did not show what was expected. */
export const CHECK_FAILED = 'The check failed: '

const JUDGEMENT = /^Failed: ((?:it exited with code|it (was ended by)|its output (?:lacks|does not match)) .*)\n?/

/**
 * An earlier release stored a check's failure as the first line of its output, and the action as `done` unless the check
 * had `stopOnFailure`. This gives such a result as it is stored today, and any other unchanged.
 */
export function withCheckFailure({ tool, args }: Pick<ActionResult, 'tool' | 'args'>, result: Result): Result {
  const text = result.state === 'done' ? result.output : result.state === 'failed' && result.reason
  if (tool !== 'check' || typeof text !== 'string' || typeof Object(args).command !== 'string') return result
  const [line, fault, wasKilled] = JUDGEMENT.exec(text) ?? []
  if (!line || !fault) return result
  const output = text.slice(line.length)
  return wasKilled
    ? { state: 'interrupted', reason: fault.replace('it', 'The command'), output }
    : { state: 'failed', reason: CHECK_FAILED + fault, output }
}
