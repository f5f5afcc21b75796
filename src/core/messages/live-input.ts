import { actionsHeldBy } from '../actions/holds.ts'
import { type Decision, maySteer } from '../decision.ts'
import { isAside } from '../events/messages.ts'
import { spentBudget } from '../floor/pausing.ts'
import type { Action } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import type { Round, Turn } from '../state/turns.ts'
import { discardStep, hasOwnEffects } from '../turns/broken-steps.ts'
import { isBusy, joinsTurn, startStep } from '../turns/turns.ts'
import type { Route, Strategy } from '../vocabulary.ts'
import { authorOf, finishedOf, isUnfinished, messageIdsOf } from './batching.ts'

/** Applies a strategy to the first batch that has closed during the live turn and holds no action. */
export function routeBatch(decision: Decision): void {
  const { state } = decision
  const { turn } = state
  const batch = turn && state.batches.find((each) => isUnrouted(state, each))
  if (!batch) return
  const strategy = chooseStrategy(decision, turn, batch)
  if (strategy === 'restart') restart(decision, turn, batch)
  else if (strategy === 'parallel') runInParallel(decision, turn, batch)
  else route(decision, batch, strategy)
}

function isUnrouted(state: SessionState, batch: Batch): boolean {
  if (isUnfinished(batch) || batch.route !== null || actionsHeldBy(state, batch).length > 0) return false
  // A quick finding on this batch must not let it overtake an earlier one that the judge is still reading.
  const firstUnrouted = state.batches.find(({ author, route }) => author === batch.author && route === null)
  return firstUnrouted === batch || isAside(batch.whileBusy)
}

function route(decision: Decision, batch: Batch, to: Route): void {
  decision.emit('batch_routed', { batchId: batch.id, route: to })
}

const runningTool = ({ actions }: SessionState, turn: Turn): Action | undefined =>
  actions.find(({ state, roundId, permit }) => state === 'running' && roundId === turn.id && !permit)

function toolChoice({ state, settings }: Decision, turn: Turn, { messages }: Batch): Strategy | undefined {
  const action = runningTool(state, turn)
  return action && settings.agent.toolWhileBusy(action.tool, messages)
}

function chooseStrategy(decision: Decision, turn: Turn, batch: Batch): Strategy {
  const { state, settings } = decision
  if (turn.failure !== null || !maySteer(state, authorOf(batch))) return 'queue'
  const chosen = batch.whileBusy ?? toolChoice(decision, turn, batch) ?? settings.agent.whileBusy(batch.messages)
  // Where the reply is sent only when whole, starting over costs nothing and spares a stale one.
  return chosen ?? settings.whileBusy ?? (state.channel?.streams === false ? 'restart' : 'queue')
}

const mayRestart = ({ settings }: Decision, turn: Turn): boolean => turn.restarts < settings.limits.restarts

/** A correction is for the agent, so a tool gets neither it nor anything that would overtake it. */
function mayRestartTool(decision: Decision, turn: Turn, batch: Batch): boolean {
  const { state } = decision
  const isForAgent = (other: Batch): boolean => other.route === 'correction' || actionsHeldBy(state, other).length > 0
  return toolChoice(decision, turn, batch) === 'restart' && !state.batches.filter(joinsTurn).some(isForAgent)
}

function restart(decision: Decision, turn: Turn, batch: Batch): void {
  const [main] = turn.rounds
  const action = runningTool(decision.state, turn)
  if (main?.step && mayRestart(decision, turn) && !hasOwnEffects(decision, main)) {
    route(decision, batch, 'restart')
    discardStep(decision, main.step.id, 'restart')
  } else if (action && mayRestart(decision, turn) && mayRestartTool(decision, turn, batch)) {
    route(decision, batch, 'restart')
    // Unread messages go along, or the new ones would overtake them.
    rerun(decision, action, unreadBatches(decision.state), 'restart')
  } else route(decision, batch, 'extend')
}

function runInParallel(decision: Decision, turn: Turn, batch: Batch): void {
  const { state, settings } = decision
  const action = runningTool(state, turn)
  const rounds = turn.rounds.slice(1).filter((round) => round.due || isBusy(state, round))
  const extraRuns = action?.runs.slice(1).filter(({ outcome }) => outcome === null) ?? []
  const isFull = rounds.length + extraRuns.length >= settings.limits.parallelRounds
  if (isFull || turn.stepCount >= settings.limits.steps || spentBudget(decision)) {
    route(decision, batch, 'queue')
    return
  }
  route(decision, batch, 'parallel')
  if (action && toolChoice(decision, turn, batch) === 'parallel') rerun(decision, action, [batch], 'parallel')
  else startStep(decision, turn.id, `r${state.counts.steps + 1}`, [batch])
}

function rerun(decision: Decision, action: Action, batches: readonly Batch[], how: 'restart' | 'parallel'): void {
  decision.emit('action_started', {
    actionId: action.id,
    run: action.runCount + 1,
    messageIds: messageIdsOf(batches),
    rerun: how,
  })
}

/** What has extended the turn and can be taken now. Taking a batch that holds an action would free it unjudged. */
export function unreadBatches(state: SessionState): Batch[] {
  const unread = finishedOf(state.batches.filter(joinsTurn))
  const firstHolding = unread.findIndex((batch) => actionsHeldBy(state, batch).length > 0)
  return firstHolding < 0 ? unread : unread.slice(0, firstHolding)
}

/**
 * On a channel that doesn't stream, a reply that was finished while its author was already adding to the question is
 * stale before it is sent. It is discarded, and written again once that batch closes.
 */
export function discardIfStale(decision: Decision, round: Round): boolean {
  const { channel, turn, batches } = decision.state
  if (channel?.streams !== false || !turn || round.id !== turn.id || !round.step) return false
  if (!mayRestart(decision, turn) || hasOwnEffects(decision, round)) return false
  const batch = batches.find((each) => isUnfinished(each) && chooseStrategy(decision, turn, each) === 'restart')
  if (!batch) return false
  route(decision, batch, 'restart')
  discardStep(decision, round.step.id, 'restart')
  return true
}
