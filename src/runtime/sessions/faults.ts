import { TurnwiseError } from '../../core/errors.ts'
import { BrokenInvariant } from '../../core/invariants.ts'
import type { Environment } from '../environment.ts'
import { traceOf } from '../log.ts'

/** Tells the log and operators that a decision threw what is no refusal. Gives the error for the command's sender. */
export function reportFault(
  { log, problems }: Pick<Environment, 'log' | 'problems'>,
  sessionId: string,
  command: string,
  error: unknown,
): TurnwiseError {
  // Any other error's message may quote what somebody wrote.
  const invariant = error instanceof BrokenInvariant ? error.message : undefined
  log.error({ sessionId, command, invariant, ...traceOf(error) }, 'A decision failed, and was dropped.')
  problems.showPassing(
    `fault/${sessionId}`,
    `Turnwise met a fault of its own in the session "${sessionId}". ${invariant ?? 'The log has the details.'}`,
  )
  return new TurnwiseError('internal', 'Turnwise met a fault of its own in this session. Its log has the details.', {
    cause: error,
  })
}
