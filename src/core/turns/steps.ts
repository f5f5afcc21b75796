import { type CheckedProposal, propose } from '../actions/proposals.ts'
import { settle } from '../actions/results.ts'
import type { Decision, Handlers } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { DiscardReason } from '../events/turns.ts'
import { findStep } from '../events/turns.ts'
import { fill } from '../language/sentences.ts'
import { discardIfStale } from '../messages/live-input.ts'
import type { Round, Turn } from '../state.ts'
import type { Activity, Json, Usage } from '../vocabulary.ts'
import { changeWakes, type WakeChange } from '../wakes/wakes.ts'
import { replaceWaiting, waitingForOperators } from './meanwhile.ts'

interface AboutStep {
  stepId: string
}

/** What a running step tells the runtime. It is ignored once the step is no longer current. */
export interface StepCommands {
  step_wrote: AboutStep & { offset: number; text: string; thought?: true }
  step_reported: AboutStep & { activity: Activity }
  step_used: AboutStep & { usage: Usage }
  step_remembered: AboutStep & { memo: Json }
  step_took_input: AboutStep & { messageIds: string[] }
  /** `index` counts the step's permits, so that a report that is repeated after an unconfirmed commit asks only once. */
  step_asked_permit: AboutStep & { index: number; proposal: CheckedProposal }
  step_withdrew_permit: AboutStep & { actionId: string }
  step_returned: AboutStep & {
    proposals: CheckedProposal[]
    /** Waiting actions that the step takes back. */
    withdrawnIds?: string[]
    wakeChanges?: WakeChange[]
    recommendation?: { outcome: string; rationale: string }
  }
  step_threw: AboutStep & { cause: string }
}

export const stepHandlers: Handlers<StepCommands> = {
  step_wrote(decision, { stepId, offset, text, thought }) {
    if (findStep(decision.state, stepId)) decision.emit('text_written', { stepId, offset, text, thought })
  },

  step_reported(decision, { stepId, activity }) {
    if (findStep(decision.state, stepId)) decision.emit('activity_reported', { stepId, activity })
  },

  step_used(decision, { stepId, usage }) {
    if (findStep(decision.state, stepId)) decision.emit('usage_reported', { stepId, usage })
  },

  step_remembered(decision, { stepId, memo }) {
    if (findStep(decision.state, stepId)) decision.emit('memo_saved', { memo })
  },

  step_took_input(decision, { stepId, messageIds }) {
    const { turn } = findStep(decision.state, stepId) ?? refuse('wrong_state', 'The step is no longer running.')
    decision.emit('step_took_input', { stepId, turnId: turn.id, messageIds })
  },

  step_asked_permit(decision, { stepId, index, proposal }) {
    const { turn, round, step } =
      findStep(decision.state, stepId) ?? refuse('wrong_state', 'The step is no longer running.')
    if (index >= step.permitIds.length) propose(decision, [proposal], { turn, round, stepId, permit: true })
  },

  step_withdrew_permit(decision, { stepId, actionId }) {
    if (findStep(decision.state, stepId)?.step.permitIds.includes(actionId))
      settle(decision, actionId, { state: 'cancelled', reason: 'The agent no longer asks for it.' })
  },

  step_returned(decision, { stepId, proposals, withdrawnIds = [], wakeChanges = [], recommendation }) {
    const found = findStep(decision.state, stepId)
    if (!found) return
    if (proposals.length === 0 && discardIfStale(decision, found.round)) return
    const { turn, round } = found
    closePermits(decision, stepId, 'returned')
    changeWakes(decision, turn, stepId, wakeChanges)
    decision.emit('step_ended', { stepId, state: 'done' })
    if (recommendation) decision.emit('verdict_recommended', { ...recommendation, turnId: turn.id })
    const fresh = round.isMeanwhile ? replaceWaiting(decision, round, proposals, withdrawnIds) : proposals
    propose(decision, fresh, { turn, round, stepId })
  },

  step_threw(decision, { stepId, cause }) {
    const found = findStep(decision.state, stepId)
    if (found) failStep(decision, found.turn, found.round, cause)
  },
}

/** A step's permits end with it. One that is running is done only if the step returned. */
function closePermits(decision: Decision, stepId: string, how: 'returned' | 'broke'): void {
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
  const { failed, roundFailed, failedBriefly } = decision.rules.sentences
  const text = fill(roundId === turn.id ? failed : roundFailed, { cause })
  decision.say({ kind: 'failure', text, participantText: failedBriefly })
}

/** Such a step may have had effects that the runtime never saw, so it is never rerun unasked. */
export const hasOwnEffects = ({ rules }: Decision, { step }: Round): boolean =>
  rules.agent.runsOwnTools || Boolean(step?.permitIds.length)
