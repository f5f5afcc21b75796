import type { Decision } from '../decision.ts'
import type { ActionEvents } from '../events/actions.ts'
import type { Action } from '../state/actions.ts'
import { hasRun } from '../state/actions.ts'
import { hasEffects } from './rulings.ts'

type Result = Omit<ActionEvents['action_settled'], 'actionId'>

export const MAY_HAVE_TAKEN_EFFECT = 'It had started, and may have taken effect.'

/** A gated action that has not started, and so can still be held, superseded or cancelled. */
export const isPendingGated = ({ gate, state }: Action): boolean => gate !== 'none' && state !== 'running'

/** Gives an action its one result. One that has run at all is never recorded as if it had not. */
export function settle(decision: Decision, actionId: string, result: Result): void {
  const action = decision.state.actions.find(({ id }) => id === actionId)
  if (!action) return
  const claimsNoEffect = result.state === 'cancelled' || result.state === 'superseded' || result.state === 'rejected'
  if (hasRun(action) && claimsNoEffect) {
    const reason = [result.reason, MAY_HAVE_TAKEN_EFFECT].filter(Boolean).join(' ')
    decision.emit('action_settled', { actionId, ...result, state: 'interrupted', reason })
  } else decision.emit('action_settled', { actionId, ...result })
}

/** An outside agent's protocol refuses without a reason, so only a further step can tell it why. */
export const owesStepForReason = ({ settings }: Decision, isPermitWithReason: boolean | undefined): true | undefined =>
  (isPermitWithReason && settings.agent.runsOwnTools) || undefined

/** Settles actions, and cancels the gated ones that were to follow: no delete after a failed backup. */
export function settleInOrder(decision: Decision, actions: readonly Action[], result: Result): void {
  const before = decision.state.actions
  for (const { id } of actions) settle(decision, id, result)
  if (result.state === 'done') return
  for (const action of actions) {
    if (action.permit) continue
    const later = before.slice(before.findIndex(({ id }) => id === action.id) + 1)
    for (const follower of later) {
      if (follower.stepId !== action.stepId || follower.state === 'running' || !hasEffects(follower)) continue
      settle(decision, follower.id, {
        state: 'cancelled',
        reason: `It was to follow "${action.description}", which did not succeed.`,
      })
    }
  }
}
