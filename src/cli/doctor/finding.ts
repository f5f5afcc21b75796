import { causeOf } from '../../core/errors.ts'

/** A `warning` doesn't keep Turnwise from working. */
export interface Finding {
  subject: string
  state: 'ok' | 'warning' | 'failed'
  message: string
}

export type Result = Omit<Finding, 'subject'>

export const ok = (message: string): Result => ({ state: 'ok', message })
export const warning = (message: string): Result => ({ state: 'warning', message })
export const failed = (message: string): Result => ({ state: 'failed', message })

/** A check that throws has failed, and the others still run. */
export async function check(
  subject: string,
  run: () => Result | Result[] | Promise<Result | Result[]>,
): Promise<Finding[]> {
  try {
    return [await run()].flat().map((result) => ({ subject, ...result }))
  } catch (error) {
    return [{ subject, ...failed(causeOf(error)) }]
  }
}
