import { type CheckedProposal, propose } from '../actions/proposals.ts'
import { settle } from '../actions/results.ts'
import type { Handlers } from '../decision.ts'
import { refuse } from '../errors.ts'
import { findStep } from '../events/turns.ts'
import { discardIfStale } from '../messages/live-input.ts'
import type { Activity, Json, Usage } from '../vocabulary.ts'
import { changeWakes, type WakeChange } from '../wakes/wakes.ts'
import { closePermits, failStep } from './broken-steps.ts'
import { replaceWaiting } from './meanwhile.ts'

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
