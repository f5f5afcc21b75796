import type { Step } from '../runtime/agent/agent.ts'

/** Answers a participant for whom the agent does no work. Only operators see `why`. */
export function turnAway(step: Step, sentence: string, why: string): void {
  step.report({ id: 'participants', kind: 'tool', title: why, state: 'failed' })
  step.write(sentence)
}
