import { TurnwiseError } from '../../core/errors.ts'
import { BrokenInvariant } from '../../core/invariants.ts'
import { loadOf, openMessages } from '../../core/messages/load.ts'
import { initialState, type SessionState, STATE_VERSION } from '../../core/state/index.ts'
import { evolve, isKnownEvent, type SessionEvent } from '../../extended-core.ts'
import type { Environment } from '../environment.ts'
import { shorten, writtenIn } from '../limits/sizes.ts'

/** Bounds how much of the log is read when a session comes back into memory. */
const EVENTS_PER_SNAPSHOT = 256
/** Far past the limits, and so only in a session that was filled without them. */
const MOST_OPEN_CHARS = 16_000_000
const WRITTEN_BY_NEWER = 'It was written by a newer Turnwise. Upgrade to open it.'

interface Snapshot {
  version: number
  state: SessionState
}

/** A snapshot of `after`, if the append that leads there from `before` is due for one. */
export function snapshotIfDue(before: SessionState, after: SessionState): string | undefined {
  const isDue = Math.floor(after.seq / EVENTS_PER_SNAPSHOT) > Math.floor(before.seq / EVENTS_PER_SNAPSHOT)
  return isDue ? snapshotOf(after) : undefined
}

export const snapshotOf = (state: SessionState): string =>
  JSON.stringify({ version: STATE_VERSION, state } satisfies Snapshot)

/** The session itself is at fault, and not the store, so trying again soon is of no use. */
export class Unloadable extends TurnwiseError {
  constructor(sessionId: string, why: string) {
    super('store_failed', `The session "${sessionId}" cannot be opened. ${why}`)
  }
}

/** A session's state, from its snapshot and the events since. Its `seq` is 0 if there is no such session. */
export async function loadState({ store, logs, config }: Environment, sessionId: string): Promise<SessionState> {
  const head = await store.load(sessionId)
  if (!head) return initialState(sessionId)
  const mostChars = Math.max(MOST_OPEN_CHARS, config.limits.undeliveredChars * 2)
  const cutIds = new Set<string | undefined>()
  let state = readSnapshot(head.snapshot) ?? initialState(sessionId)
  const damaged = (cause: string): Unloadable =>
    new Unloadable(sessionId, `Its log is damaged after event ${state.seq} (${cause}). Restore it, or delete it.`)
  try {
    for await (const events of logs.forwards(sessionId, state.seq, head.seq)) {
      if (events.at(-1)?.seq !== state.seq + events.length) throw damaged('events are missing')
      if (!events.every(isKnownEvent)) throw new Unloadable(sessionId, WRITTEN_BY_NEWER)
      // What was too much at some time may have been delivered since, and then its text is not needed.
      if (loadOf(openMessages(state)).chars > mostChars)
        for (const event of events) if (shorten(event)) cutIds.add(writtenIn(event)?.id)
      state = events.reduce(evolve, state)
    }
  } catch (error) {
    const isInLog = error instanceof SyntaxError || error instanceof TypeError || error instanceof BrokenInvariant
    throw isInLog ? damaged(error.name) : error
  }
  if (state.seq < head.seq) {
    if (await store.load(sessionId)) throw damaged('it ends there')
    return initialState(sessionId)
  }
  if (state.forks.isCopying) return initialState(sessionId)
  const open = [...openMessages(state), ...openMessages({ ...initialState(sessionId), turn: state.unfinishedTurn })]
  if (!open.some(({ id }) => cutIds.has(id))) return state
  throw new Unloadable(
    sessionId,
    `Over ${mostChars} characters wait for the agent in it. Delete it, or raise limits.undeliveredChars and the heap.`,
  )
}

/** The state after events from the store. */
export function replay(state: SessionState, events: readonly SessionEvent[]): SessionState {
  if (!events.every(isKnownEvent)) throw new Unloadable(state.id, WRITTEN_BY_NEWER)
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
