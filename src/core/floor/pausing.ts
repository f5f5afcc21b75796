import { voidWindows } from '../actions/undo-window.ts'
import { type Decision, type Handlers, isOwnTurn, requireOpen } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { PauseEvents } from '../events/pauses.ts'
import { findStep } from '../events/turns.ts'
import { type CoreSentences, fill } from '../language/sentences.ts'
import { personNamed } from '../people/people.ts'
import { may, requireRight } from '../people/rights.ts'
import type { Budget } from '../settings.ts'
import type { PauseReason } from '../state/floor.ts'
import type { SessionState } from '../state/index.ts'
import type { Spent } from '../state/spending.ts'
import { DAY_MS, toIso, toMs } from '../time.ts'
import { discardStep } from '../turns/broken-steps.ts'
import type { Person } from '../vocabulary.ts'

export interface PausingCommands {
  pause: { by: Person }
  resume: { by: Person }
  /** The step has not begun, because its participant has spent this much today, in all their sessions. */
  step_over_budget: { stepId: string; spent: Spent }
}

export const pausingHandlers: Handlers<PausingCommands> = {
  pause(decision, { by }) {
    const { state } = decision
    requireOpen(state)
    requireRight(by, 'pause', isOwnTurn(state, by))
    if (state.takenOver) refuse('wrong_state', 'A person has taken this session over, so the agent is doing nothing.')
    if (!state.paused || (may(by, 'pause') && mayEndWithoutOperator(state)))
      pause(decision, { reason: 'person', by: by.name })
  },

  resume(decision, { by }) {
    if (!decision.state.paused) refuse('wrong_state', 'This session is not paused.')
    resume(decision, by)
  },

  step_over_budget(decision, { stepId, spent }) {
    if (!findStep(decision.state, stepId)) return
    discardStep(decision, stepId, 'paused')
    const untilAt = toIso((Math.floor(decision.nowMs / DAY_MS) + 1) * DAY_MS)
    if (!decision.state.paused) pause(decision, { reason: 'day_budget', untilAt, spent })
  },
}

const SENTENCES: Record<PauseReason, keyof CoreSentences> = {
  person: 'pausedByPerson',
  step_limit: 'stepLimit',
  restore: 'restored',
  turn_budget: 'turnBudget',
  session_budget: 'sessionBudget',
  day_budget: 'dayBudget',
  fault: 'fault',
}

/** A participant can end a pause of these kinds in their own turn, so they are told what it is. */
export const isTheirsToEnd = (reason: PauseReason): boolean => reason === 'person' || reason === 'step_limit'

const isForTurn = (reason?: PauseReason): boolean =>
  reason === 'step_limit' || reason === 'turn_budget' || reason === 'day_budget'

/** An operator's pause takes the place of such a one, or it would end with it. What had run out is still not granted. */
function mayEndWithoutOperator(state: SessionState): boolean {
  const { reason, by } = state.paused ?? {}
  return by === undefined ? isForTurn(reason) : !may(personNamed(state, by), 'pause')
}

export function pause(decision: Decision, details: PauseEvents['session_paused']): void {
  const { sentences, limits } = decision.settings
  const { reason, by = '' } = details
  decision.emit('session_paused', details)
  voidWindows(decision)
  decision.say({
    kind: reason === 'step_limit' ? reason : 'paused',
    text: fill(sentences[SENTENCES[reason]], { name: by, steps: limits.steps }),
    participantText: isTheirsToEnd(reason) ? undefined : sentences.pausedBriefly,
  })
}

export function resume(decision: Decision, by: Person): void {
  const { state } = decision
  const { reason, by: pausedBy, coversPauseBy } = state.paused ?? {}
  if (reason && !isTheirsToEnd(reason)) requireRight(by, 'grant')
  requireRight(by, 'resume', reason === 'person' ? pausedBy === by.name : isOwnTurn(state, by))
  decision.emit('session_resumed', { by: by.name })
  if (coversPauseBy !== undefined) pause(decision, { reason: 'person', by: coversPauseBy })
}

/** Ends a pause whose cause is gone: the turn that ran out is over, or the day is. */
export function endLapsedPause(decision: Decision): void {
  const { paused, turn } = decision.state
  const hasRunOut = paused?.untilAt !== undefined && toMs(paused.untilAt) <= decision.nowMs
  if ((isForTurn(paused?.reason) && !turn) || hasRunOut) decision.emit('session_resumed', {})
}

export const exceeds = (spent: Spent, { tokens = Infinity, cost = Infinity }: Budget): boolean =>
  spent.tokens >= tokens || spent.cost >= cost

/** Why the session may take no further step; undefined if it may. A participant's day is not in this state alone. */
export function spentBudget({ state, settings }: Decision): PauseReason | undefined {
  if (exceeds(state.spending.sinceGrant, settings.budgets.session)) return 'session_budget'
  return state.turn && exceeds(state.turn.spent, settings.budgets.turn) ? 'turn_budget' : undefined
}
