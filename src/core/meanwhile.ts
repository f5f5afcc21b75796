import { type Decision, isParticipantsTurn } from './decision.ts'
import { isAside } from './events/messages.ts'
import { sameJson } from './gates.ts'
import { actionsHeldBy } from './holds.ts'
import type { CheckedProposal } from './proposals.ts'
import { settleInOrder } from './results.ts'
import type { Action, SessionState } from './state.ts'
import { hasWakingAnswer, joinsTurn, startStep } from './turns.ts'

// An approval belongs to operators, so a participant's message neither ends it nor has to wait for it. The agent takes
// steps meanwhile, and may replace what it proposed.

/** The actions that an operator was asked about, and that have not started. A permit's step is busy waiting for it. */
export const waitingForOperators = ({ actions }: SessionState): Action[] =>
  actions.filter(({ wasPutToOperators, permit, state }) => wasPutToOperators && !permit && state !== 'running')

/** Has what the participant says while an approval waits join their turn. */
export function routeRemark(decision: Decision): void {
  const { state } = decision
  const { turn } = state
  if (turn?.failure !== null || !isParticipantsTurn(state)) return
  if (!waitingForOperators(state).some((action) => action.state === 'awaiting_approval')) return
  const remark = state.batches.find(
    (batch) =>
      batch.author === turn.startedBy &&
      (batch.route === null || batch.route === 'queue') &&
      !isAside(batch.whileBusy) &&
      actionsHeldBy(state, batch).length === 0,
  )
  if (remark) decision.emit('batch_routed', { batchId: remark.id, route: 'extend' })
}

/** Whether the agent has something to read before an action that was put to operators may start. */
export function owesStepMeanwhile({ state, rules }: Decision): boolean {
  const { turn, batches } = state
  const main = turn?.rounds[0]
  if (!main || turn.failure !== null || waitingForOperators(state).length === 0 || !isParticipantsTurn(state))
    return false
  if (batches.some((batch) => joinsTurn(batch) && batch.author === turn.startedBy) || hasWakingAnswer(state))
    return true
  // A step that failed is not tried again by itself. Its input goes to the next one.
  return main.isMeanwhile && main.due && main.brokenStepId === null && turn.stepCount < rules.limits.steps
}

export function startStepMeanwhile(decision: Decision): void {
  const { turn, actions, batches } = decision.state
  if (!turn || turn.rounds[0]?.step || !owesStepMeanwhile(decision)) return
  const joining = batches.filter(joinsTurn)
  const isUnsettled = ({ roundId, state }: Action): boolean =>
    roundId === turn.id && (state === 'running' || state === 'held')
  if (!actions.some(isUnsettled) && !joining.some(({ open }) => open)) startStep(decision, turn.id, turn.id, joining)
}

/**
 * A gated call of a tool replaces that tool's waiting calls, unless the step proposes those again too. So a refund
 * that the agent repeats or changes is never there twice. Gives the proposals that are new.
 */
export function replaceWaiting(
  decision: Decision,
  proposals: readonly CheckedProposal[],
  withdrawnIds: readonly string[],
): readonly CheckedProposal[] {
  const waiting = waitingForOperators(decision.state)
  if (waiting.length === 0) return proposals
  const calls = proposals.filter(({ gate, invalid }) => gate !== 'none' && invalid === undefined)
  const repeats = (call: CheckedProposal, { tool, args, proposedArgs }: Action): boolean =>
    call.tool === tool && (sameJson(call.args, args) || sameJson(call.args, proposedArgs))
  const isReplaced = (action: Action): boolean =>
    calls.some(({ tool }) => tool === action.tool) && !calls.some((call) => repeats(call, action))
  const replaced = waiting.filter((action) => withdrawnIds.includes(action.id) || isReplaced(action))
  settleInOrder(decision, replaced, {
    state: 'superseded',
    reason: 'The agent took it back after a new message.',
    owesStep: false,
  })
  const kept = waitingForOperators(decision.state)
  return proposals.filter((call) => !kept.some((action) => repeats(call, action)))
}
