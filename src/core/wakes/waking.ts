import type { Decision } from '../decision.ts'
import { isSilent, isUntold } from '../events/wakes.ts'
import { fill } from '../language/sentences.ts'
import { everybodyIn } from '../people/people.ts'
import type { SessionState } from '../state/index.ts'
import type { GivenReminder, WaitingWake, Wake } from '../state/wakes.ts'
import { HOUR_MS, toIso, toMs } from '../time.ts'
import type { DueWake } from '../vocabulary.ts'
import { isInternalWake, readerOf } from './wakes.ts'

// A wake is nobody speaking. It waits until the agent is free, joins no turn, and ends no stop, pause or take-over.

const LATE_MS = 1000
/** How long a reminder waits for a busy or silent agent before the runtime says it. */
const PATIENCE_MS = 30_000

/** Moves the wakes whose time has come into line. A recurring one skips the times that it has missed. */
export function noticeDueWakes(decision: Decision): void {
  const { nowMs, settings, state } = decision
  for (const wake of state.wakes.pending) {
    if (toMs(wake.dueAt) > nowMs) break
    const nextMs = wake.recurrence && settings.nextTimeMs(wake.recurrence, nowMs)
    const nextAt = nextMs === undefined ? undefined : toIso(nextMs)
    decision.emit('wake_came', { wakeId: wake.id, readBy: readerOf(wake), nextAt })
  }
  if ((state.wakes.slowedUntilMs ?? Number.POSITIVE_INFINITY) <= nowMs) decision.emit('wakes_slowed', {})
}

/** The waiting wakes that no limit holds back. */
export function readyWakes({ wakes: { waiting, slowedUntilMs, isSuspended } }: SessionState): WaitingWake[] {
  if (slowedUntilMs !== null) return []
  return isSuspended ? waiting.filter(({ by }) => by !== undefined) : waiting
}

/** Whose turn the ready wakes start, once the limits have had their say; undefined if they start none. */
export function personToWakeFor(decision: Decision): string | undefined {
  const { nowMs, settings } = decision
  const { hour, unnoticedTurns, isSuspended } = decision.state.wakes
  const ready = readyWakes(decision.state)
  if (ready.length === 0) return undefined
  if (!isSuspended && unnoticedTurns >= settings.limits.wakesInARow && ready.some(({ by }) => by === undefined)) {
    decision.emit('wakes_suspended', {})
    decision.say({ kind: 'wakes_suspended', text: fill(settings.sentences.wakesSuspended, { count: unnoticedTurns }) })
  }
  const isInHour = nowMs >= hour.sinceMs && nowMs < hour.sinceMs + HOUR_MS
  if (isInHour && hour.turns >= settings.limits.wakesPerHour)
    decision.emit('wakes_slowed', { untilAt: toIso(hour.sinceMs + HOUR_MS) })
  // Participants read all that the agent says, so it cannot pass on an operator's reminder among them.
  for (const wake of untold(decision.state)) if (isInternalWake(wake, everybodyIn(decision.state))) tell(decision, wake)
  return readyWakes(decision.state)[0]?.for
}

export const dueWakesFor = ({ state, nowMs }: Decision, person: string): DueWake[] =>
  readyWakes(state)
    .filter((wake) => wake.for === person)
    .map(({ id, note, dueAt, by, reminder, told }) => {
      return { id, note, dueAt, late: nowMs - toMs(dueAt) > LATE_MS, for: person, by, reminder, told }
    })

/** After a restore, a reminder may have been said already. */
const untold = ({ wakes, paused }: SessionState): WaitingWake[] =>
  paused?.reason === 'restore' ? [] : wakes.waiting.filter(isUntold)

/** The reminders that the agent has got, and has not passed on. */
const unsaid = ({ wakes, paused, turn }: SessionState): GivenReminder[] =>
  paused?.reason === 'restore' || (turn && !isSilent(turn)) ? [] : wakes.given

/** Says the reminders of a turn that has broken off, or that has been silent for too long. */
export function tellUnsaid(decision: Decision): void {
  const { state, nowMs } = decision
  for (const wake of unsaid(state)) if (!state.turn || nowMs >= wake.sinceMs + PATIENCE_MS) tell(decision, wake)
}

/** A reminder comes at its time even if the agent cannot pass it on. The agent still gets it when it can. */
export function tellReminders(decision: Decision): void {
  const { state, nowMs } = decision
  if (state.wakes.waiting.length + state.wakes.given.length === 0) return
  tellUnsaid(decision)
  const ready = state.status === 'working' ? readyWakes(state) : []
  for (const wake of untold(decision.state)) {
    if (!ready.includes(wake) || nowMs >= toMs(wake.dueAt) + PATIENCE_MS) tell(decision, wake)
  }
}

function tell(decision: Decision, { id, note, by, for: to }: Wake): void {
  decision.emit('wake_told', { wakeId: id })
  const text = fill(decision.settings.sentences.reminder, { note })
  // A group's thread has no way to reach one person. What the agent set was asked for there, for all to read.
  const { channel } = decision.state
  const isInternal = isInternalWake({ for: to, reminder: true }, everybodyIn(decision.state))
  const shared = (by === undefined && channel !== null && !channel.direct && !isInternal) || undefined
  decision.say({ kind: 'reminder', text, to, shared, turnId: undefined })
}

/** When time alone next changes something about wakes; infinity if it never will. */
export function nextWakeMs(state: SessionState): number {
  const { pending, waiting, given, slowedUntilMs } = state.wakes
  const soonestMs = pending[0] ? toMs(pending[0].dueAt) : Number.POSITIVE_INFINITY
  if (waiting.length + given.length === 0) return soonestMs
  const sinceMs = [...untold(state).map(({ dueAt }) => toMs(dueAt)), ...unsaid(state).map(({ sinceMs }) => sinceMs)]
  return Math.min(soonestMs, slowedUntilMs ?? Number.POSITIVE_INFINITY, Math.min(...sinceMs) + PATIENCE_MS)
}
