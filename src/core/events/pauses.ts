import type { Pause } from '../state/floor.ts'
import type { SessionState } from '../state/index.ts'
import { NOTHING_SPENT, type Spent, todayOf } from '../state/spending.ts'
import { toMs } from '../time.ts'
import type { Folds, Patch } from './fold.ts'

export interface PauseEvents {
  /** `spent` is what the participant had spent that day, in all their sessions. */
  session_paused: Omit<Pause, 'at'> & { spent?: Spent }
  /** Without `by`, the pause's cause is over. A person who resumes also grants anew whatever had run out. */
  session_resumed: { by?: string }
  /** The clock was set by this much, and everything that waits for time to pass moves with it. */
  clock_jumped: { byMs: number }
}

function grant({ paused, turn, spending }: SessionState, at: string): Patch {
  switch (paused?.reason) {
    case 'step_limit':
      return { turn: turn && { ...turn, stepCount: 0 } }
    case 'turn_budget':
      return { turn: turn && { ...turn, spent: NOTHING_SPENT } }
    case 'session_budget':
      return { spending: { ...spending, sinceGrant: NOTHING_SPENT } }
    case 'day_budget': {
      if (!turn || !paused.spent) return {}
      const today = { ...todayOf(spending, turn.startedBy, at), forgiven: paused.spent }
      return { spending: { ...spending, days: [...spending.days.filter(({ name }) => name !== today.name), today] } }
    }
    default:
      return {}
  }
}

export const pauseFolds: Folds<PauseEvents> = {
  session_paused: ({ paused }, { reason, by, untilAt, spent, at }) => ({
    paused: { reason, by, untilAt, spent, at, coversPauseBy: paused?.by },
    begun: true,
  }),
  session_resumed: (state, { by, at }) => ({ ...(by !== undefined && grant(state, at)), paused: null }),
  clock_jumped: ({ batches, actions, stops }, { byMs, at }) => ({
    batches: batches.map((batch) => ({
      ...batch,
      openedMs: batch.openedMs + byMs,
      quietMs: batch.quietMs + byMs,
      dueMs: batch.dueMs + byMs,
      editing: batch.editing.map(({ id, sinceMs, untilMs }) => ({
        id,
        sinceMs: sinceMs + byMs,
        untilMs: untilMs + byMs,
      })),
    })),
    actions: actions.map((action) => {
      const { window, announcedMs } = action
      if (window?.waitsFor !== 'time') return action
      return {
        ...action,
        announcedMs: Math.min((announcedMs ?? window.startedMs) + byMs, toMs(at)),
        window: {
          ...window,
          startedMs: window.startedMs + byMs,
          quietMs: window.quietMs + byMs,
          dueMs: window.dueMs + byMs,
          typists: window.typists.map(({ name, untilMs }) => ({ name, untilMs: untilMs + byMs })),
        },
      }
    }),
    stops: stops.map((stop) => ({ ...stop, sentMs: stop.sentMs + byMs })),
  }),
}
