import { MAY_HAVE_TAKEN_EFFECT } from '../../core/actions/results.ts'
import { causeOf } from '../../core/errors.ts'
import type { RunOutcome } from '../../core/state/actions.ts'
import { capText, toOutput } from './output.ts'

/** Read in place of `instanceof`, since an agent's module may import another copy of this package than the server's. */
const STATE = Symbol.for('turnwise.actionState')

export interface ToolErrorOptions extends ErrorOptions {
  /** What the tool has to show all the same. It is stored like a returned value. */
  output?: unknown
}

abstract class ToolError extends Error {
  abstract readonly [STATE]: 'failed' | 'interrupted'
  readonly output: unknown

  constructor(message: string, options?: ToolErrorOptions) {
    super(message, options)
    this.output = options?.output
  }
}

/** Fails an action as any error does, and keeps its output, such as the log of a test run. */
export class ActionFailed extends ToolError {
  override readonly name = 'ActionFailed'
  readonly [STATE] = 'failed'
  readonly othersGoOn: boolean

  /** With `othersGoOn`, the gated actions that were proposed after it still run, as the rest of a list of checks does. */
  constructor(message: string, options?: ToolErrorOptions & { othersGoOn?: boolean }) {
    super(message, options)
    this.othersGoOn = options?.othersGoOn ?? false
  }
}

/** Says that nobody knows whether the action took effect, as when its answer is lost. It is then `interrupted`. */
export class OutcomeUnknown extends ToolError {
  override readonly name = 'OutcomeUnknown'
  readonly [STATE] = 'interrupted'
}

/** How an action ends whose tool threw this. */
export function outcomeOfError(error: unknown, mostChars: number): RunOutcome {
  const cause = capText(causeOf(error), mostChars)
  const { [STATE]: state, output, othersGoOn }: Partial<ToolError & { othersGoOn: boolean }> = Object(error)
  if (!state) return { state: 'failed', reason: cause }
  const reason = state === 'failed' ? cause : `${cause.trim().replace(/(?<![.!?])$/, '.')} ${MAY_HAVE_TAKEN_EFFECT}`
  return { state, reason, output: toOutput(output, mostChars), ...(othersGoOn && { othersGoOn }) }
}
