import type { SessionEvent } from '../extended-core.ts'
import type { SessionSummary } from '../view/types.ts'
import { type ListQuery, matchesFilter } from './listing.ts'
import { memorySearchIndex, type Searchable } from './memory-search.ts'
import type { Append, AppendOutcome, RecordChange, Store, StoredRecord } from './store.ts'

interface StoredSession extends Searchable {
  /** Kept as JSON, so that nothing is shared with the caller and a test sees what a real store gives back. */
  events: string[]
  messageSeqs: Map<string, number>
  contents: Map<string, Uint8Array>
  wakeMs: number | null
  snapshot: string | null
}

const compare = (a: string, b: string): number => Number(a > b) - Number(a < b)

const newestFirst = (a: NonNullable<ListQuery['after']>, b: NonNullable<ListQuery['after']>): number =>
  compare(b.updatedAt, a.updatedAt) || compare(b.id, a.id)

/** A store that lasts as long as the object does. Closing it keeps the data, so a second runtime can take over. */
export function memoryStore(): Store {
  const sessions = new Map<string, StoredSession>()
  /** Each value is kept as JSON, as the events are. */
  const records = new Map<string, Omit<StoredRecord, 'value'> & { json: string }>()
  let tickets = 0

  function putRecords(changes: readonly RecordChange[]): void {
    for (const { value, ...address } of changes) {
      const slot = JSON.stringify([address.space, address.key])
      if (value === null) records.delete(slot)
      else records.set(slot, { ...address, json: JSON.stringify(value) })
    }
  }

  function appendOne({
    sessionId,
    events,
    summary,
    wakeMs,
    snapshot,
    records = [],
    contents = [],
  }: Append): AppendOutcome {
    const session: StoredSession = sessions.get(sessionId) ?? {
      events: [],
      messageSeqs: new Map(),
      contents: new Map(),
      summary,
      wakeMs,
      snapshot: null,
      indexed: { ticket: String(++tickets), passages: new Map() },
    }
    if (events[0]?.seq !== session.events.length + 1) return 'conflict'
    for (const event of events) {
      session.events.push(JSON.stringify(event))
      if (event.type === 'message_received') session.messageSeqs.set(event.id, event.seq)
    }
    for (const { hash, data } of contents) session.contents.set(hash, new Uint8Array(data))
    sessions.set(sessionId, { ...session, summary, wakeMs, snapshot: snapshot ?? session.snapshot })
    putRecords(records)
    return 'committed'
  }

  const matches = (summary: SessionSummary, query: ListQuery): boolean =>
    matchesFilter(summary, query) && (query.after === undefined || newestFirst(summary, query.after) > 0)

  function list(query: ListQuery, isWanted = (_: SessionSummary): boolean => true): SessionSummary[] {
    const found = [...sessions.values()]
      .map(({ summary }) => summary)
      .filter((summary) => matches(summary, query) && isWanted(summary))
    return structuredClone(found.sort(newestFirst).slice(0, query.limit))
  }

  return {
    searchIndex: memorySearchIndex(sessions, list),
    async open() {},
    async close() {},
    append: async (appends) => appends.map(appendOne),
    async read(sessionId, after, limit, enoughBytes = Number.POSITIVE_INFINITY) {
      const found: SessionEvent[] = []
      let bytes = 0
      for (const json of sessions.get(sessionId)?.events.slice(after, after + limit) ?? []) {
        found.push(JSON.parse(json))
        bytes += json.length
        if (bytes >= enoughBytes) break
      }
      return found
    },
    async load(sessionId) {
      const session = sessions.get(sessionId)
      return session && { seq: session.events.length, snapshot: session.snapshot }
    },
    findMessage: async (sessionId, messageId) => sessions.get(sessionId)?.messageSeqs.get(messageId),
    readContent: async (sessionId, hash) => sessions.get(sessionId)?.contents.get(hash)?.slice(),
    list: async (query) => list(query),
    unfinished: async () =>
      [...sessions].flatMap(([sessionId, { wakeMs }]) => (wakeMs === null ? [] : [{ sessionId, wakeMs }])),
    async erase(sessionId) {
      sessions.delete(sessionId)
      for (const [slot, record] of records) if (record.sessionId === sessionId) records.delete(slot)
    },
    async records(space, key) {
      const found = [...records.values()].filter(
        (record) => (space ?? record.space) === record.space && (key ?? record.key) === record.key,
      )
      return found
        .sort((a, b) => compare(a.key, b.key))
        .map(({ json, ...address }) => ({ ...address, value: JSON.parse(json) }))
    },
    putRecords: async (changes) => putRecords(changes),
  }
}
