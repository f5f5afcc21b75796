import type { SessionState } from '../state/index.ts'
import type { Turn } from '../state/turns.ts'
import type { GivenReminder, WaitingWake, Wake, WakeState, Woken } from '../state/wakes.ts'
import { HOUR_MS, toMs } from '../time.ts'
import type { DueWake } from '../vocabulary.ts'
import { changeWhere, type Folds, type Patch } from './fold.ts'

const KEYS_KEPT = 200

/** `readBy` names the participant who may read the event: the person of a reminder. */
interface AboutWake {
  wakeId: string
  readBy?: string
}

export interface WakeEvents {
  /** It replaces a wake of the same id. */
  wake_set: { wake: Wake; stepId?: string; key?: string }
  wake_cancelled: AboutWake & { by?: string; stepId?: string }
  /** Its time has come. A recurring one comes again at `nextAt`. */
  wake_came: AboutWake & { nextAt?: string }
  /** The agent could not pass the reminder on in time, so the runtime has said it. */
  wake_told: { wakeId: string }
  /** Wakes have started as many turns as they may in an hour. Without `untilAt`, that hour is over. */
  wakes_slowed: { untilAt?: string }
  /** The agent has woken itself too often with nobody there. Its own wakes wait until a person speaks. */
  wakes_suspended: Record<never, never>
}

const change = ({ wakes }: SessionState, fields: Partial<WakeState>): Patch => ({ wakes: { ...wakes, ...fields } })

const without = <Item extends Wake>(wakes: readonly Item[], wakeId: string): Item[] =>
  wakes.filter(({ id }) => id !== wakeId)

const byTime = (a: Wake, b: Wake): number => toMs(a.dueAt) - toMs(b.dueAt)

export const withWake = (pending: readonly Wake[], wake: Wake): Wake[] =>
  [...without(pending, wake.id), wake].sort(byTime)

/** The wakes that are pending once this one has come. */
export function afterComing(pending: readonly Wake[], { wakeId, nextAt }: WakeEvents['wake_came']): Wake[] {
  const wake = pending.find(({ id }) => id === wakeId)
  return wake && nextAt ? withWake(pending, { ...wake, dueAt: nextAt }) : without(pending, wakeId)
}

export const wakeFolds: Folds<WakeEvents> = {
  wake_set(state, { wake, key }) {
    const { pending, waiting, keys } = state.wakes
    return change(state, {
      pending: withWake(pending, wake),
      waiting: without(waiting, wake.id),
      keys: key === undefined ? keys : [...keys, { key, id: wake.id, dueAt: wake.dueAt }].slice(-KEYS_KEPT),
    })
  },
  wake_cancelled(state, { wakeId }) {
    const { pending, waiting, given } = state.wakes
    return change(state, {
      pending: without(pending, wakeId),
      waiting: without(waiting, wakeId),
      given: without(given, wakeId),
    })
  },
  wake_came(state, event) {
    const { pending, waiting } = state.wakes
    const came = pending.filter(({ id }) => id === event.wakeId)
    return change(state, {
      pending: afterComing(pending, event),
      waiting: [...without(waiting, event.wakeId), ...came],
    })
  },
  wake_told: (state, { wakeId }) =>
    change(state, {
      given: without(state.wakes.given, wakeId),
      waiting: changeWhere(
        state.wakes.waiting,
        ({ id }) => id === wakeId,
        () => ({ told: true }),
      ),
    }),
  wakes_slowed: (state, { untilAt }) => change(state, { slowedUntilMs: untilAt === undefined ? null : toMs(untilAt) }),
  wakes_suspended: (state) => change(state, { isSuspended: true }),
}

export const isUntold = ({ reminder, told }: WaitingWake): boolean => Boolean(reminder && !told)

/** The wakes after a step has begun, with those that it is the first to get. */
export function afterStepStarted(wakes: WakeState, delivered: readonly DueWake[] | undefined, at: string): WakeState {
  const since = (reminders: readonly Wake[]): GivenReminder[] =>
    reminders.map((wake) => ({ ...wake, sinceMs: toMs(at) }))
  if (!delivered) return wakes.given.length > 0 ? { ...wakes, given: since(wakes.given) } : wakes
  const isDelivered = ({ id }: Wake): boolean => delivered.some((wake) => wake.id === id)
  const { sinceMs, turns } = wakes.hour
  const isSameHour = toMs(at) >= sinceMs && toMs(at) < sinceMs + HOUR_MS
  return {
    ...wakes,
    waiting: wakes.waiting.filter((wake) => !isDelivered(wake)),
    given: [...wakes.given, ...since(wakes.waiting.filter(isDelivered).filter(isUntold))],
    hour: isSameHour ? { sinceMs, turns: turns + 1 } : { sinceMs: toMs(at), turns: 1 },
  }
}

export const wokenBy = (delivered: readonly DueWake[]): Woken => ({
  isReminder: delivered.some(({ reminder }) => reminder),
  isAgentsOwn: delivered.some(({ by }) => by === undefined),
})

/** Whether the person has had no word of a wake's turn, and has said none in it. */
export const isSilent = ({ woken, hasSpoken }: Turn): boolean => woken !== null && !hasSpoken

/** The reminders of a turn that failed, or was stopped before its first word, stay for the runtime to say. */
export function afterTurn(wakes: WakeState, turn: Turn, end: 'done' | 'stopped' | 'failed'): WakeState {
  const { woken } = turn
  if (!woken && wakes.given.length === 0) return wakes
  const isUnnoticed = woken?.isAgentsOwn && !(woken.isReminder && turn.hasSpoken)
  return {
    ...wakes,
    given: end === 'failed' || (end === 'stopped' && isSilent(turn)) ? wakes.given : [],
    unnoticedTurns: wakes.unnoticedTurns + (isUnnoticed ? 1 : 0),
  }
}

export const afterPersonSpoke = (wakes: WakeState): WakeState =>
  wakes.unnoticedTurns === 0 ? wakes : { ...wakes, unnoticedTurns: 0, isSuspended: false }
