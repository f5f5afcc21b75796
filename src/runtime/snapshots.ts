import { refuse } from '../core/errors.ts'
import { evolve, isKnownEvent, type SessionEvent } from '../core/events/index.ts'
import { initialState, type SessionState, STATE_VERSION } from '../core/state.ts'
import type { Store } from '../stores/store.ts'

/** Bounds how much of the log is read when a session comes back into memory. */
const EVENTS_PER_SNAPSHOT = 256
const PAGE_SIZE = 2000

interface Snapshot {
  version: number
  state: SessionState
}

/** A snapshot of `after`, if the append that leads there from `before` is due for one. */
export function snapshotIfDue(before: SessionState, after: SessionState): string | undefined {
  const isDue = Math.floor(after.seq / EVENTS_PER_SNAPSHOT) > Math.floor(before.seq / EVENTS_PER_SNAPSHOT)
  return isDue ? JSON.stringify({ version: STATE_VERSION, state: after } satisfies Snapshot) : undefined
}

/** A session's state, from its snapshot and the events since. Its `seq` is 0 if there is no such session. */
export async function loadState(store: Store, sessionId: string): Promise<SessionState> {
  const head = await store.load(sessionId)
  let state = readSnapshot(head?.snapshot) ?? initialState(sessionId)
  while (head && state.seq < head.seq) {
    const events = await store.read(sessionId, state.seq, PAGE_SIZE)
    if (events.length === 0) return initialState(sessionId)
    state = replay(state, events)
  }
  return state
}

/** The state after events from the store. */
export function replay(state: SessionState, events: readonly SessionEvent[]): SessionState {
  if (!events.every(isKnownEvent))
    refuse('store_failed', 'This session was written by a newer Turnwise. Upgrade to open it.')
  return events.reduce(evolve, state)
}

/** A snapshot is only a shortcut: one that is damaged or of another version gives way to the log. */
function readSnapshot(json: string | null | undefined): SessionState | undefined {
  try {
    const snapshot: Snapshot | null = JSON.parse(json ?? 'null')
    return snapshot?.version === STATE_VERSION ? snapshot.state : undefined
  } catch {
    return undefined
  }
}
