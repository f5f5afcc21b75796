import type { Environment } from '../environment.ts'

export const POLL_EVERY_MS = 1000

/** A session is adopted this long before it is due, so that its owner's timer is on time, where a poll would be late. */
export const LOOK_AHEAD_MS = 2 * POLL_EVERY_MS

/** Whether a resting session should keep its owner, since the next poll would only give it another. */
export const isDueSoon = ({ store, clock }: Environment, dueMs: number | null): boolean =>
  store.cluster !== undefined && dueMs !== null && dueMs <= clock.now() + LOOK_AHEAD_MS
