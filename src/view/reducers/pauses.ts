import type { PauseEvents } from '../../core/events/pauses.ts'
import { toIso, toMs } from '../../core/time.ts'
import type { Reducers } from '../draft.ts'

export const pauseReducers: Reducers<PauseEvents> = {
  session_paused: (draft, { reason, by, untilAt, at }) => draft.set({ paused: { reason, by, untilAt, at } }),
  session_resumed: (draft) => draft.set({ paused: null }),
  clock_jumped(draft, { byMs }) {
    const moved = (at: string): string => toIso(toMs(at) + byMs)
    draft.batches.changeWhere(
      () => true,
      ({ restartedAt, dueAt }) => ({ restartedAt: moved(restartedAt), dueAt: moved(dueAt) }),
    )
    draft.actions.changeWhere(
      ({ dueAt }) => dueAt !== undefined,
      ({ windowStartedAt, dueAt }) => ({
        windowStartedAt: windowStartedAt && moved(windowStartedAt),
        dueAt: dueAt && moved(dueAt),
      }),
    )
  },
}
