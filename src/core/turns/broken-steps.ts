import { settle } from '../actions/results.ts'
import type { Decision } from '../decision.ts'
import type { DiscardReason } from '../events/turns.ts'
import { fill } from '../language/sentences.ts'
import { waitingForOperators } from '../state/index.ts'
import type { Round, Turn } from '../state/turns.ts'

/** A step's permits end with it. One that is running is done only if the step returned. */
export function closePermits(decision: Decision, stepId: string, how: 'returned' | 'broke'): void {
  for (const action of decision.state.actions) {
    if (!action.permit || action.stepId !== stepId) continue
    if (how === 'returned' && action.state === 'running') settle(decision, action.id, { state: 'done' })
    else settle(decision, action.id, { state: 'cancelled', reason: 'The step that asked for it ended.' })
  }
}

export function discardStep(decision: Decision, stepId: string, reason: DiscardReason): void {
  closePermits(decision, stepId, 'broke')
  decision.emit('step_ended', { stepId, state: 'discarded', reason })
}

export function failStep(decision: Decision, turn: Turn, { id: roundId, step }: Round, cause: string): void {
  if (!step) return
  closePermits(decision, step.id, 'broke')
  decision.emit('step_ended', { stepId: step.id, state: 'failed', cause })
  // An approval is not the agent's to lose, so the turn outlives a step that fails while one waits.
  if (roundId !== turn.id || waitingForOperators(decision.state).length === 0)
    decision.emit('round_failed', { turnId: turn.id, roundId, cause })
  const { failed, roundFailed, failedBriefly } = decision.settings.sentences
  const text = fill(roundId === turn.id ? failed : roundFailed, { cause })
  decision.say({ kind: 'failure', text, participantText: failedBriefly })
}

/** Such a step may have had effects that the runtime never saw, so it is never rerun unasked. */
export const hasOwnEffects = ({ settings }: Decision, { step }: Round): boolean =>
  settings.agent.runsOwnTools || Boolean(step?.permitIds.length)
