import type { PauseEvents } from '../../core/events/pauses.ts'
import type { PeopleEvents } from '../../core/events/people.ts'
import { toIso, toMs } from '../../core/time.ts'
import type { Reducers } from '../draft.ts'
import { takeOut } from './messages.ts'

export const peopleReducers: Reducers<PeopleEvents> = {
  person_joined: (draft, { person }) =>
    draft.set({ people: [...draft.header.people.filter(({ name }) => name !== person.name), person] }),
  take_over_requested: (draft, { reason, at }) => draft.set({ takeOverRequest: { reason, at } }),
  taken_over: (draft, { by, at }) => draft.set({ takenOver: { by, at }, takeOverRequest: null }),
  messages_handed_over: (draft, { ids, seq }) =>
    takeOut(draft, ids, { state: 'delivered', control: 'take_over', placedSeq: seq }),
  given_back: (draft) => draft.set({ takenOver: null, takeOverRequest: null }),
}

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
