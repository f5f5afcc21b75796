import type { z } from 'zod'
import { describeIssues } from '../../../config/fields.ts'
import { causeOf } from '../../../core/errors.ts'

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

export function ownTool<Args>(description: string, input: () => z.ZodType<Args>, run: (args: Args) => string): OwnTool {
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

/** Models often send a field that they have no use for as an empty text. */
export const filledIn = (fields: Record<string, string | undefined>): Record<string, string> =>
  Object.fromEntries(Object.entries(fields).filter((field): field is [string, string] => Boolean(field[1])))
