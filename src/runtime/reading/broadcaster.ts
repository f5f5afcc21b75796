import type { SessionEvent } from '../../extended-core.ts'
import type { Delta, SessionSummary } from '../../view/types.ts'

/** Somebody who follows one session. None of these may throw. */
export interface SessionListener {
  events?(events: readonly SessionEvent[]): void
  delta?(delta: Delta): void
  /** Another process has taken the log as far as `seq`. */
  movedOn?(seq: number): void
  ended(why: 'erased' | 'closed'): void
}

/** A session's entry in the list has changed. */
export type ListChange = { type: 'changed'; session: SessionSummary } | { type: 'deleted'; id: string }

/** Tells listeners what happens. It outlives a session's time in memory, so a viewer keeps no session there. */
export class Broadcaster {
  readonly #listeners = new Map<string, Set<SessionListener>>()
  readonly #watchers = new Set<(change: ListChange) => void>()

  readonly #recordListeners = new Set<{ space: string; listener: () => void }>()

  get isWatched(): boolean {
    return this.#watchers.size > 0
  }

  followersOf(sessionId: string): ReadonlySet<SessionListener> | undefined {
    return this.#listeners.get(sessionId)
  }

  followedIds(): Iterable<string> {
    return this.#listeners.keys()
  }

  listen(sessionId: string, listener: SessionListener): () => void {
    const listeners = this.#listeners.get(sessionId) ?? new Set()
    this.#listeners.set(sessionId, listeners.add(listener))
    return () => {
      listeners.delete(listener)
      if (listeners.size === 0 && this.#listeners.get(sessionId) === listeners) this.#listeners.delete(sessionId)
    }
  }

  watch(watcher: (change: ListChange) => void): () => void {
    this.#watchers.add(watcher)
    return () => void this.#watchers.delete(watcher)
  }

  onRecords(space: string, listener: () => void): () => void {
    const entry = { space, listener }
    this.#recordListeners.add(entry)
    return () => void this.#recordListeners.delete(entry)
  }

  /** Without `spaces`, any may have changed. */
  recordsChanged(spaces?: readonly string[]): void {
    for (const { space, listener } of this.#recordListeners)
      if (spaces?.includes(space) ?? true) queueMicrotask(listener)
  }

  publish(sessionId: string, events: readonly SessionEvent[], summary: SessionSummary): void {
    for (const listener of this.#listeners.get(sessionId) ?? []) listener.events?.(events)
    if (this.#watchers.size > 0 && events.some(changesList)) this.#tellWatchers({ type: 'changed', session: summary })
  }

  /** Another process has changed a session. */
  listChanged(summary: SessionSummary): void {
    this.#tellWatchers({ type: 'changed', session: summary })
  }

  movedOn(sessionId: string, seq: number): void {
    for (const listener of this.#listeners.get(sessionId) ?? []) listener.movedOn?.(seq)
  }

  publishDelta(sessionId: string, delta: Delta): void {
    for (const listener of this.#listeners.get(sessionId) ?? []) listener.delta?.(delta)
  }

  erased(sessionId: string): void {
    this.endFollowers(sessionId, 'erased')
    this.#tellWatchers({ type: 'deleted', id: sessionId })
  }

  close(): void {
    for (const sessionId of this.#listeners.keys()) this.endFollowers(sessionId, 'closed')
    this.#watchers.clear()
  }

  endFollowers(sessionId: string, why: 'erased' | 'closed'): void {
    for (const listener of this.#listeners.get(sessionId) ?? []) listener.ended(why)
    this.#listeners.delete(sessionId)
  }

  #tellWatchers(change: ListChange): void {
    // A watcher is a user's code, and must not be able to disturb a commit.
    for (const watcher of this.#watchers) queueMicrotask(() => watcher(change))
  }
}

/** What changes a session's entry, or what a page that is drawn from the list shows of it: cards, hits and ratings. */
const LIST_EVENTS = new Set<SessionEvent['type']>([
  'session_created',
  'session_updated',
  'status_changed',
  'message_received',
  'message_edited',
  'message_withdrawn',
  'take_over_requested',
  'taken_over',
  'given_back',
  'session_paused',
  'session_resumed',
  'turn_ended',
  'undo_window_opened',
  'approval_requested',
  'action_passed',
  'action_sent_back',
  'action_started',
  'action_settled',
  'question_asked',
  'question_answered',
  'question_expired',
  'question_withdrawn',
  'addendum_rated',
])

const changesList = ({ type }: SessionEvent): boolean => LIST_EVENTS.has(type)
