import { causeOf } from '../../core/errors.ts'

/** A `warning` doesn't keep Turnwise from working. */
export interface Diagnosis {
  subject: string
  state: 'ok' | 'warning' | 'failed'
  message: string
}

export type DiagnosisResult = Omit<Diagnosis, 'subject'>

export const ok = (message: string): DiagnosisResult => ({ state: 'ok', message })
export const warning = (message: string): DiagnosisResult => ({ state: 'warning', message })
export const failed = (message: string): DiagnosisResult => ({ state: 'failed', message })

/** A check that throws has failed, and the others still run. */
export async function check(
  subject: string,
  run: () => DiagnosisResult | DiagnosisResult[] | Promise<DiagnosisResult | DiagnosisResult[]>,
): Promise<Diagnosis[]> {
  try {
    return [await run()].flat().map((result) => ({ subject, ...result }))
  } catch (error) {
    return [{ subject, ...failed(causeOf(error)) }]
  }
}
