import { causeOf } from '../../core/errors.ts'
import type { Usage } from '../../core/vocabulary.ts'
import type { Consult } from '../../runtime/agent/agent.ts'
import { type Clock, withinTime } from '../../runtime/clock.ts'
import { parseInput, usageInput } from '../../runtime/inputs.ts'
import { type ModelFindings, readAnswer } from './answer.ts'
import { INSTRUCTIONS } from './instructions.ts'

/** How one call went. An answer that is of no use has its cost too. */
export interface ModelOutcome {
  answer?: ModelFindings
  failure?: string
  usage?: Usage
}

/** Gives a model the record of one reply. It never rejects. */
export type AskModel = (record: string) => Promise<ModelOutcome>

export function askWith(consult: Consult, clock: Clock, limitMs: number, signal?: AbortSignal): AskModel {
  return async (prompt) => {
    const ending = new AbortController()
    let usage: Usage | undefined
    try {
      const text = consult({
        instructions: INSTRUCTIONS,
        prompt,
        signal: signal ? AbortSignal.any([signal, ending.signal]) : ending.signal,
        canWait: true,
        onUsage(used) {
          usage = parseInput(usageInput, used)
        },
      })
      // A model that ignores the signal must not leave a timer behind that keeps the process alive.
      const aborted = new Promise<never>((_, reject) =>
        signal?.addEventListener('abort', () => reject(signal.reason), { signal: ending.signal }),
      )
      const answer = readAnswer(await withinTime(clock, limitMs, Promise.race([text, aborted])))
      return { answer, usage }
    } catch (error) {
      return { failure: causeOf(error), usage }
    } finally {
      ending.abort()
    }
  }
}
