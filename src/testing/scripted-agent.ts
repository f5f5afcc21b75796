import type { Agent, Step } from '../runtime/agent/agent.ts'

/** What one step does: write this text, or run this function. */
export type ScriptedStep = string | ((step: Step) => unknown)

export interface ScriptedAgent extends Agent {
  /** What each step so far was given. */
  steps: Pick<Step, 'sessionId' | 'input' | 'text' | 'results' | 'answers'>[]
}

/** An agent that plays its script, one entry a step, and fails the turn if a step comes that the script doesn't have. */
export function scriptedAgent(script: readonly ScriptedStep[], rest: Partial<Omit<Agent, 'step'>> = {}): ScriptedAgent {
  const steps: ScriptedAgent['steps'] = []
  return {
    name: 'scripted',
    ...rest,
    steps,
    step(step) {
      const { sessionId, input, text, results, answers } = step
      const entry = script[steps.length]
      steps.push({ sessionId, input, text, results, answers })
      if (entry === undefined)
        throw new Error(`The script has ${script.length} steps, and this is step ${steps.length}.`)
      return typeof entry === 'string' ? step.write(entry) : entry(step)
    },
  }
}
