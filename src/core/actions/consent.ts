import type { Decision, Handlers } from '../decision.ts'
import { type ActionEvents, stricterOf } from '../events/actions.ts'
import type { Action } from '../state/actions.ts'
import { hasRun, wasApproved } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import { isAllowed } from './allowances.ts'
import { owesStepForReason, settle, settleInOrder } from './results.ts'
import { isForbidden, refusalOf } from './rulings.ts'
import { findRunning, type RunRef } from './runs.ts'

// Consent is given to one call, under one gate, in one mode. Each of those can change while the action waits, so they
// are all read again as it starts.

/** After this many changes to what it would do, nobody could consent to it in time. */
const MOST_SHOWINGS = 3

/** What a tool says of a call at the last moment before it runs. */
export type Present = NonNullable<ActionEvents['action_sent_back']['present']>

export interface ConsentCommands {
  /** The run has not begun, and won't: its call is no longer the one that passed the gate. */
  tool_found_change: RunRef & { present: Present }
  /** The same was found as an operator went to edit the action, while it was still at its gate. */
  editor_found_change: { actionId: string; present: Present }
}

export const consentHandlers: Handlers<ConsentCommands> = {
  tool_found_change(decision, command) {
    const { actionId, present } = command
    const action = findRunning(decision.state, command)
    if (!action) return
    const why = isStricter(action, present) || outgrowsAllowance(decision.state, action, present) ? 'gate' : 'changed'
    decision.emit('action_sent_back', { actionId, why, present, unstarted: true })
    if (isForbidden(present)) {
      const owesStep = owesStepForReason(decision, action.permit)
      return settleInOrder(decision, [action], { state: 'rejected', reason: refusalOf(present), owesStep })
    }
    if (action.roundId !== decision.state.turn?.id) return leaveUnrun(decision, actionId)
    if (why === 'changed' && action.sentBack + 1 >= MOST_SHOWINGS) {
      const reason = `It was not run, because what it would do had changed each of the ${MOST_SHOWINGS} times that it was shown.`
      settleInOrder(decision, [action], { state: 'failed', reason })
    }
  },

  editor_found_change(decision, { actionId, present }) {
    if (!decision.state.actions.some(({ id, passed }) => id === actionId && !passed)) return
    decision.emit('undo_window_voided', { actionIds: [actionId] })
    decision.emit('action_sent_back', { actionId, why: 'changed', present })
  },
}

/** Only a live turn's main round has gates. A round beside it can merely suggest what needs one. */
function leaveUnrun(decision: Decision, actionId: string): void {
  const wasCutOff = decision.state.actions.some((action) => action.id === actionId && hasRun(action))
  const reason = 'It came to need consent when nobody could be asked for it.'
  settle(
    decision,
    actionId,
    wasCutOff || !decision.state.turn ? { state: 'cancelled', reason } : { state: 'suggested' },
  )
}

function isStricter(action: Action, present: Present): boolean {
  if (isForbidden(present)) return true
  const asksMore = stricterOf(action.gate, present.gate) !== action.gate || present.ruling?.mustAsk === true
  return asksMore && !wasApproved(action)
}

/** A link may lead elsewhere by now, or a rule may be new. */
const outgrowsAllowance = (state: SessionState, action: Action, { gate, ruling, confinement }: Present): boolean =>
  action.passed === 'allowance' &&
  gate !== 'none' &&
  (ruling ?? action.ruling) !== undefined &&
  !isAllowed(state, { ...action, ruling, confinement })

/** Whether the gate that the action has passed still covers the call as its tool describes it now. */
export function stillCovers(state: SessionState, action: Action, present: Present): boolean {
  if (isStricter(action, present)) return false
  if (outgrowsAllowance(state, action, present)) return false
  // Its card said how far it can reach.
  const isLessConfined = action.confinement !== undefined && present.confinement !== 'confined'
  if (action.announcedMs !== null && isLessConfined && present.confinement !== action.confinement) return false
  // A run that was cut off may itself have changed what a preview shows.
  if (action.announcedMs === null || action.cutOffs > 0) return true
  // Words that tell the time differ at every reading, so new words alone are shown only once.
  const isReworded = action.sentBack === 0 && present.description !== action.description
  return !isReworded && present.preview?.text === action.previewText
}

/** Why a gated action that has passed may no longer start, as far as the state can tell. */
function lapsedConsent(state: SessionState, action: Action): 'mode' | 'allowance' | undefined {
  if (state.mode === 'guided' && !wasApproved(action)) return 'mode'
  if (state.mode === 'auto') return undefined
  if (action.passed === 'auto') return 'mode'
  return action.passed === 'allowance' && !isAllowed(state, action) ? 'allowance' : undefined
}

export function sendBackLapsed(decision: Decision): void {
  for (const action of decision.state.actions) {
    const why = action.state === 'ready' && action.gate !== 'none' ? lapsedConsent(decision.state, action) : undefined
    if (why) decision.emit('action_sent_back', { actionId: action.id, why })
  }
}
