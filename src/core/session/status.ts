import type { Decision } from '../decision.ts'
import { personNamed } from '../people/people.ts'
import { may } from '../people/rights.ts'
import type { Action } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import { hasAnswerForAgent } from '../turns/turns.ts'
import type { Status } from '../vocabulary.ts'
import { readyWakes } from '../wakes/waking.ts'

export const waitsForPerson = ({ state, window }: Action): boolean =>
  state === 'awaiting_approval' || window?.waitsFor === 'button'

function statusOf(state: SessionState): Status {
  if (state.ended) return 'ended'
  if (state.verdict) return 'concluded'
  if (state.takenOver) return 'taken_over'
  if (state.paused) return 'paused'
  if (state.stopped) return 'stopped'
  if (state.actions.some(waitsForPerson)) return 'awaiting_command'
  if (state.turn || state.batches.length > 0 || state.actions.length > 0 || hasAnswerForAgent(state)) return 'working'
  if (readyWakes(state).length > 0) return 'working'
  return state.begun ? 'awaiting_operator' : 'idle'
}

/** Only an operator or the participant can end a participant's pause, and they may have left. */
function keepsAnotherWaiting(state: SessionState): boolean {
  const by = state.paused?.by
  return by !== undefined && !may(personNamed(state, by), 'resume') && state.batches.some(({ author }) => author !== by)
}

function isNeeded(state: SessionState, status: Status): boolean {
  const { questions, unfinishedTurn, awaitsPerson, paused, actions } = state
  if ((awaitsPerson || state.wakes.isSuspended) && status !== 'concluded' && status !== 'ended') return true
  if (paused && (paused.reason !== 'person' || actions.some(waitsForPerson) || keepsAnotherWaiting(state))) return true
  if (status === 'awaiting_command' || questions.some(({ expired }) => !expired)) return true
  return status === 'awaiting_operator' && unfinishedTurn !== null && unfinishedTurn.failure !== null
}

export function recordStatus(decision: Decision): void {
  const { state } = decision
  const status = statusOf(state)
  const needsYou = isNeeded(state, status)
  if (status !== state.status || needsYou !== state.needsYou) decision.emit('status_changed', { status, needsYou })
}
