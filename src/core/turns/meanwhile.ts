import { actionsHeldBy } from '../actions/holds.ts'
import type { CheckedProposal } from '../actions/proposals.ts'
import { settleInOrder } from '../actions/results.ts'
import { type Decision, isParticipantsTurn } from '../decision.ts'
import { isAside } from '../events/messages.ts'
import { pause, spentBudget } from '../floor/pausing.ts'
import { isUnfinished } from '../messages/batching.ts'
import { sameJson } from '../same-json.ts'
import type { Action } from '../state/actions.ts'
import { type SessionState, waitingForOperators } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import type { Round } from '../state/turns.ts'
import { hasAnswerForAgent, joinsTurn, startStep } from './turns.ts'

// An approval belongs to operators, so a participant's message neither ends it nor has to wait for it. The agent takes
// steps meanwhile, and may replace what it proposed.

const isMeanwhile = (state: SessionState): boolean =>
  state.turn?.failure === null && waitingForOperators(state).length > 0 && isParticipantsTurn(state)

const remarksIn = ({ batches, turn }: SessionState): Batch[] =>
  batches.filter(({ author, whileBusy }) => author === turn?.startedBy && !isAside(whileBusy))

/** What the participant says meanwhile joins their turn as a correction, which no running tool can take from the agent. */
export function routeRemark(decision: Decision): void {
  const { state } = decision
  if (!isMeanwhile(state)) return
  const remark = remarksIn(state).find(({ route }) => route !== 'correction')
  // One that holds another action is judged first, and none behind it may overtake it.
  if (remark && actionsHeldBy(state, remark).length === 0)
    decision.emit('batch_routed', { batchId: remark.id, route: 'correction' })
}

/** Whether the agent has something to read before an action that was put to operators may start. */
export function owesStepMeanwhile({ state, settings }: Decision): boolean {
  const { turn } = state
  const main = turn?.rounds[0]
  if (!main || !isMeanwhile(state)) return false
  if (remarksIn(state).length > 0 || hasAnswerForAgent(state)) return true
  // A step that failed is not tried again by itself. Its input goes to the next one.
  return main.isMeanwhile && main.due && main.brokenStepId === null && turn.stepCount < settings.limits.steps
}

export function startStepMeanwhile(decision: Decision): void {
  const { turn, actions, batches } = decision.state
  if (!turn || turn.rounds[0]?.step || !owesStepMeanwhile(decision)) return
  const joining = batches.filter(joinsTurn)
  const isUnsettled = ({ roundId, state }: Action): boolean =>
    roundId === turn.id && (state === 'running' || state === 'held')
  if (actions.some(isUnsettled) || joining.some(isUnfinished)) return
  const reason = spentBudget(decision)
  if (reason) pause(decision, { reason })
  else startStep(decision, turn.id, turn.id, joining)
}

type EarlierCall = Pick<Action, 'tool' | 'args' | 'proposedArgs'>

const repeats = (call: CheckedProposal, { tool, args, proposedArgs }: EarlierCall): boolean =>
  call.tool === tool && (sameJson(call.args, args) || sameJson(call.args, proposedArgs))

/**
 * A gated call of a tool replaces that tool's waiting calls, unless the step proposes those again too. So a refund
 * that the agent repeats or changes is never there twice. Gives the proposals that are new.
 */
export function replaceWaiting(
  decision: Decision,
  round: Round,
  proposals: readonly CheckedProposal[],
  withdrawnIds: readonly string[],
): readonly CheckedProposal[] {
  const waiting = waitingForOperators(decision.state)
  // A repeat counts even if its tool has lost its gate since, or it would run now and again once it is approved.
  const calls = proposals.filter(
    (call) => call.invalid === undefined && (call.gate !== 'none' || waiting.some((action) => repeats(call, action))),
  )
  const isReplaced = (action: Action): boolean =>
    calls.some(({ tool }) => tool === action.tool) && !calls.some((call) => repeats(call, action))
  const replaced = waiting.filter((action) => withdrawnIds.includes(action.id) || isReplaced(action))
  settleInOrder(decision, replaced, {
    state: 'superseded',
    reason: 'The agent took it back after a new message.',
    owesStep: false,
  })
  // The step has not heard of what was settled while it ran, so repeating a refused call is no second request.
  const known = [...decision.state.actions.filter(({ roundId }) => roundId === round.id), ...round.next.results]
  return proposals.filter((call) => !calls.includes(call) || !known.some((earlier) => repeats(call, earlier)))
}
