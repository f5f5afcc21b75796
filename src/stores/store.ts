import type { Json } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import type { SessionSummary } from '../view/types.ts'
import type { Cluster } from './cluster.ts'
import type { ListQuery } from './listing.ts'
import type { SearchIndex } from './search-index.ts'

/** Where sessions are kept. `describeStore` in `turnwise/testing` checks an implementation. */
export interface Store {
  /** Only a store that several processes share has this. */
  cluster?: Cluster

  /** Without it, a search matches only what `list` does. */
  searchIndex?: SearchIndex

  /** Called once, before anything else. It migrates an older format, and refuses a newer one. */
  open(): Promise<void>

  /**
   * Commits the appends of many sessions together, durably, and gives an outcome for each.
   * A conflict fails only its own append. If it rejects, all of it was committed or none.
   */
  append(appends: readonly Append[]): Promise<AppendOutcome[]>

  /** Up to `limit` events that follow `after`, in order. It may stop early once it has read `enoughBytes` of them. */
  read(sessionId: string, after: number, limit: number, enoughBytes?: number): Promise<SessionEvent[]>

  /** The latest snapshot, or null in its place if there is none; undefined if there is no such session. */
  load(sessionId: string): Promise<{ seq: number; snapshot: string | null } | undefined>

  /** The `seq` of the event that brought a message. */
  findMessage(sessionId: string, messageId: string): Promise<number | undefined>

  /** A content that one of this session's appends brought. */
  readContent(sessionId: string, hash: string): Promise<Uint8Array | undefined>

  /** Sessions that match, the last updated first. */
  list(query: ListQuery): Promise<SessionSummary[]>

  /** Every session that has a `wakeMs`. */
  unfinished(): Promise<{ sessionId: string; wakeMs: number }[]>

  /** Removes all of a session, its records and contents too, and as far as it can, overwrites it. */
  erase(sessionId: string): Promise<void>

  /** Records in the order of their keys: all, those of a space, or only its one with `key`. */
  records(space?: string, key?: string): Promise<StoredRecord[]>

  /** Commits records outside any append. */
  putRecords(changes: readonly RecordChange[]): Promise<void>

  close(): Promise<void>
}

export interface Append {
  sessionId: string
  /** At least one. The first one's `seq` must follow the session's last, or the append conflicts. */
  events: readonly SessionEvent[]
  summary: SessionSummary
  /** When the session needs a process without anybody asking: 0 for at once, null for never. */
  wakeMs: number | null
  /** In a cluster: another process owns the session, and goes on doing so. Otherwise a `wakeMs` of 0 takes or keeps it. */
  guest?: boolean
  /** Replaces the session's snapshot. */
  snapshot?: string
  records?: readonly RecordChange[]
  /** What the events' attachments refer to. It is committed with them or not at all. A hash may come more than once. */
  contents?: readonly Content[]
}

/** An attachment's content, which a session keeps once, beside its log. */
export interface Content {
  /** The SHA-256 of `data`, in hexadecimal. */
  hash: string
  data: Uint8Array
}

export type AppendOutcome = 'committed' | 'conflict'

/** A plugin's own durable data, such as an outbox entry. With `sessionId` it is erased with that session. */
export interface StoredRecord {
  space: string
  key: string
  sessionId?: string
  value: NonNullable<Json>
}

/** The record by which a store says that it is a backup. */
export const RESTORE_MARK = { space: 'runtime', key: 'restored', value: true } as const

/** A `value` of null deletes the record. */
export type RecordChange = Omit<StoredRecord, 'value'> & { value: Json }

/** Drops the fields that are undefined. */
export const asJson = (value: unknown): Json => JSON.parse(JSON.stringify(value))
