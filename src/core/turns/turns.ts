import type { Decision } from '../decision.ts'
import type { TurnEvents } from '../events/turns.ts'
import { pause, spentBudget } from '../floor/pausing.ts'
import { idsOf } from '../ids.ts'
import { fill, listNumbers, outcomeInWords } from '../language/sentences.ts'
import { finishedOf, isUnfinished, messagesOf } from '../messages/batching.ts'
import { personNamed } from '../people/people.ts'
import type { SessionState } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import type { Round, Turn } from '../state/turns.ts'
import type { DueWake } from '../vocabulary.ts'
import { dueWakesFor, personToWakeFor, tellUnsaid } from '../wakes/waking.ts'

/** Whether the batch is input to the live turn's main round, which doesn't end while it is unread. */
export const joinsTurn = ({ route }: Batch): boolean =>
  route === 'extend' || route === 'restart' || route === 'correction'

export const hasAnswerForAgent = ({ answers }: SessionState): boolean => answers.some(({ startsStep }) => startsStep)

export const isBusy = ({ actions }: SessionState, round: Round): boolean =>
  round.step !== null || actions.some(({ roundId }) => roundId === round.id)

export function startTurn(decision: Decision): void {
  const { turn, stopped, verdict, ended, actions, batches, counts, seq, forks } = decision.state
  if (turn || stopped || verdict || ended || actions.length > 0) return
  if (batches.some((batch) => batch.redirect && isUnfinished(batch))) return
  const closed = finishedOf(batches)
  const speaker = closed[0]?.author ?? personAnsweredFor(decision.state)
  const startedBy = speaker ?? personToWakeFor(decision)
  if (startedBy === undefined) return
  const reason = spentBudget(decision)
  if (reason) {
    pause(decision, { reason })
    return
  }

  const firstOfAnother = closed.findIndex(({ author }) => author !== startedBy)
  const taken = firstOfAnother < 0 ? closed : closed.slice(0, firstOfAnother)
  const number = counts.turns + 1
  const turnId = `t${number}`
  const wakes = speaker === undefined ? dueWakesFor(decision, startedBy) : undefined
  const sinceSeq = batches.reduce((earliest, batch) => Math.min(earliest, batch.sinceSeq), seq + 1)
  decision.emit('turn_started', {
    turnId,
    number,
    startedBy,
    sinceSeq,
    woken: wakes && true,
    remark: forks.remark ?? undefined,
  })
  if (taken.length > 0) {
    const numbers = listNumbers(messagesOf(taken).map((message) => message.number))
    decision.say({ kind: 'processing', text: fill(decision.settings.sentences.processing, { numbers }) })
  }
  startStep(decision, turnId, turnId, taken, wakes)
  // These were complete before the turn began, so they are no comment on it.
  for (const { id, route, whileBusy } of closed.slice(taken.length)) {
    if (route === null && whileBusy === null) decision.emit('batch_routed', { batchId: id, route: 'queue' })
  }
}

/** A participant's turn stays theirs when an operator gives the answer, or it would gain the operator's tools. */
function personAnsweredFor(state: SessionState): string | undefined {
  const first = state.answers.find(({ startsStep }) => startsStep)
  const askedFor = first?.askedFor
  return askedFor !== undefined && personNamed(state, askedFor).role === 'participant' ? askedFor : first?.answer.by
}

export function startStep(
  decision: Decision,
  turnId: string,
  roundId: string,
  batches: readonly Batch[],
  wakes?: DueWake[],
): void {
  const { counts, answers } = decision.state
  const isMain = roundId === turnId
  decision.emit('step_started', {
    stepId: `s${counts.steps + 1}`,
    turnId,
    roundId: isMain ? undefined : roundId,
    messageIds: batches.length > 0 ? idsOf(messagesOf(batches)) : undefined,
    answers: isMain && answers.length > 0 ? answers.map(({ answer }) => answer) : undefined,
    wakes,
  })
}

function owesStep(state: SessionState, turn: Turn, round: Round): boolean {
  if (round.id !== turn.id) return round.due
  return turn.failure === null && (round.due || state.batches.some(joinsTurn) || hasAnswerForAgent(state))
}

/** Whether the live turn has nothing left to do but end. */
export function isFinished(state: SessionState): boolean {
  const { turn } = state
  return turn?.rounds.every((round) => !isBusy(state, round) && !owesStep(state, turn, round)) ?? false
}

/** Starts the steps that the live turn owes, or ends it, or pauses it if it has run out of something. */
export function driveTurn(decision: Decision): void {
  const { state, settings } = decision
  const { turn } = state
  if (!turn) return
  if (isFinished(state)) {
    if (turn.failure !== null) endTurn(decision, 'failed', turn.failure)
    else if (!decision.plugins.finishesReplies(state)) handBack(decision)
    return
  }
  const reason = turn.stepCount >= settings.limits.steps ? 'step_limit' : spentBudget(decision)
  if (!reason) startOwedStep(decision, turn)
  else if (turn.rounds.some((round) => isBusy(state, round))) return
  else if (turn.failure === null) pause(decision, { reason })
  else endTurn(decision, 'failed', turn.failure)
}

function startOwedStep(decision: Decision, turn: Turn): void {
  const { state } = decision
  for (const round of turn.rounds) {
    if (isBusy(state, round) || !owesStep(state, turn, round)) continue
    const joining = round.id === turn.id ? state.batches.filter(joinsTurn) : []
    // A correction that is still being typed is waited for.
    if (joining.some(isUnfinished)) continue
    startStep(decision, turn.id, round.id, joining)
    return
  }
}

/** Ends a finished turn. It adds no word of its own, unless the agent has recommended a verdict in it. */
export function handBack(decision: Decision): void {
  const { recommendation, turn } = decision.state
  if (recommendation && recommendation.turnId === turn?.id) {
    const outcome = outcomeInWords(recommendation.outcome)
    decision.say({ kind: 'recommendation', text: fill(decision.settings.sentences.recommendation, { outcome }) })
  }
  endTurn(decision, 'done')
}

export function endTurn(decision: Decision, state: TurnEvents['turn_ended']['state'], cause?: string): void {
  const { turn, batches } = decision.state
  if (!turn) return
  for (const batch of batches) {
    if (joinsTurn(batch)) decision.emit('batch_routed', { batchId: batch.id, route: 'queue' })
  }
  decision.emit('turn_ended', { turnId: turn.id, state, cause })
  tellUnsaid(decision)
}
