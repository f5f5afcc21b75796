import type { SessionSummary } from '../view/types.ts'
import type { ListQuery } from './listing.ts'

/**
 * What a store offers besides, so that a search finds what was said. The runtime fills it from the logs, some time after
 * their commits, and decides what a word is and who may read what. `Store.erase` removes a session's passages and mark.
 */
export interface SearchIndex {
  /** Up to `limit` sessions whose log has gone past their mark. Those that changed lately come before old ones. */
  behind(limit: number): Promise<Lag[]>
  /** The marks of those sessions that have one. */
  marks(sessionIds: readonly string[]): Promise<Map<string, Mark & { isBehind: boolean }>>
  /**
   * Applies each update whole, and says of each whether it did. One whose `ticket` or `fromSeq` no longer fits is left
   * out. A crash may undo the latest updates, but never a part of one. No session comes twice.
   */
  update(updates: readonly IndexUpdate[]): Promise<boolean[]>
  /** Like `Store.list`, but also with the sessions that have a passage with all the needles. It may give others too. */
  candidates(query: ListQuery & { search: string }, needles: readonly string[]): Promise<SessionSummary[]>
  /** For each of these sessions that has one, the passage with all the needles that has the highest number and part. */
  latest(scopes: readonly Scope[], needles: readonly string[]): Promise<Map<string, FoundPassage>>
}

export interface Lag {
  sessionId: string
  /** Tells the session from an erased one that had its id. */
  ticket: string
  /** How far the log goes. */
  seq: number
}

/** How far a log has been indexed. */
export interface Mark {
  seq: number
  /** What the indexer needs in order to go on from there, as JSON. */
  state: string
}

export interface IndexUpdate extends Pick<Lag, 'sessionId' | 'ticket'> {
  /** The `seq` that the mark must have; 0 if there is none. */
  fromSeq: number
  /** The numbers of passages to remove, with all their parts. This comes first. */
  removed: readonly number[]
  /** One whose number and part the session has already is left out. */
  added: readonly Passage[]
  /** Passages that have another `turn` now. */
  moved: readonly Pick<Passage, 'number' | 'turn'>[]
  /** Without it the mark stays. */
  mark?: Mark
}

/** A long text has this many parts at most. */
export const MOST_PARTS = 1024

export interface Passage extends FoundPassage {
  /** At most one more than the session's `seq`. */
  number: number
  part: number
  audience: string
  /** It has a needle if this contains it. Like `audience` and `content`, it is well formed and has no NUL. */
  words: string
}

export interface FoundPassage {
  turn: number | null
  /** What is shown of it, as JSON. */
  content: string
}

export interface Scope {
  sessionId: string
  /** Only passages that have one of these count. Without it, all do. */
  audiences?: readonly string[]
}
