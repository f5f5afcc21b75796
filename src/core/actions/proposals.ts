import type { Decision } from '../decision.ts'
import type { Proposal } from '../events/actions.ts'
import type { SessionState } from '../state/index.ts'
import type { Round, Turn } from '../state/turns.ts'
import { owesStepForReason, settle } from './results.ts'
import { hasEffects, isForbidden } from './rulings.ts'

/** A proposal as the runtime hands it in: `invalid` says why it cannot run at all. */
export type CheckedProposal = Proposal & { invalid?: string }

interface Origin {
  turn: Turn
  round: Round
  stepId: string
  permit?: true
}

/** In guided mode one gated action runs per turn. The step after it can only report. */
export const isReporting = ({ mode, turn }: SessionState): boolean => mode === 'guided' && Boolean(turn?.actedId)

/** Records what a step proposed, and settles at once whatever can never reach a gate. */
export function propose(decision: Decision, proposals: readonly CheckedProposal[], origin: Origin): void {
  const { turn, round, stepId, permit } = origin
  const roundId = round.id === turn.id ? undefined : round.id
  let failed: Proposal | undefined
  for (const { invalid, ...proposal } of proposals) {
    const actionId = decision.nextId('actions')
    const onlySuggested = isOnlySuggested(decision.state, proposal, origin)
    decision.emit('action_proposed', { actionId, turnId: turn.id, roundId, stepId, permit, ...proposal })
    // A failure earns the agent another step, which a report doesn't get.
    if (invalid !== undefined && !isReporting(decision.state)) {
      const state = isForbidden(proposal) ? 'rejected' : 'failed'
      settle(decision, actionId, { state, reason: invalid, owesStep: owesStepForReason(decision, permit) })
      failed ??= proposal
    } else if (onlySuggested) settle(decision, actionId, { state: 'suggested' })
    else if (failed && hasEffects(proposal)) {
      settle(decision, actionId, {
        state: 'cancelled',
        reason: `It was to follow "${failed.description}", which could not run.`,
      })
    }
  }
}

function isOnlySuggested(state: SessionState, proposal: Proposal, { turn, round, permit }: Origin): boolean {
  const { gate } = proposal
  if (round.id !== turn.id) return hasEffects(proposal)
  if (isReporting(state)) return !(permit && gate === 'none')
  return state.mode === 'guided' && gate !== 'none' && state.actions.some((action) => action.gate !== 'none')
}
