import type { Database } from 'better-sqlite3'
import type { SessionEvent } from '../../extended-core.ts'
import { LARGEST_SNAPSHOT_BYTES, type RecordRow, recordsIn, rowsOf } from '../rows.ts'
import type { Append, AppendOutcome, RecordChange, Store } from '../store.ts'
import { prepareSearch, type SearchQueries } from './search.ts'
import { sessionRows } from './session-rows.ts'

/** The store's operations, as SQLite runs them: at once. */
export type Queries = {
  [Name in Exclude<keyof Store, 'open' | 'close' | 'cluster' | 'searchIndex'>]: (
    ...args: Parameters<Store[Name]>
  ) => Awaited<ReturnType<Store[Name]>>
} & { search: SearchQueries }

const SESSION_KEY = '(SELECT key FROM sessions WHERE id = ?)'

const LARGE_CONTENTS_BYTES = 2 * 1024 * 1024
/** Long enough for the requests that waited behind a large commit to be answered first. */
const CHECKPOINT_AFTER_MS = 10

const hasLargeContents = ({ contents = [] }: Append): boolean =>
  contents.reduce((sum, { data }) => sum + data.length, 0) >= LARGE_CONTENTS_BYTES

export function prepareQueries(db: Database): Queries {
  const column = <Value>(sql: string) => db.prepare<unknown[], Value>(sql).pluck()
  const sessions = sessionRows(db)
  const insertAppend = db.prepare('INSERT INTO appends (session, last_seq, events) VALUES (?, ?, ?)')
  const insertMessageId = db.prepare('INSERT INTO message_ids (session, id, seq) VALUES (?, ?, ?)')
  const insertContent = db.prepare('INSERT OR IGNORE INTO contents (session, hash, data) VALUES (?, ?, ?)')
  const putSnapshot = db.prepare('INSERT OR REPLACE INTO snapshots (session, state) VALUES (?, ?)')
  const putRecord = db.prepare('INSERT OR REPLACE INTO records (space, key, session_id, value) VALUES (?, ?, ?, ?)')
  const deleteRecord = db.prepare('DELETE FROM records WHERE space = ? AND key = ?')
  const selectAppends = column<string>(
    `SELECT events FROM appends WHERE session = ${SESSION_KEY} AND last_seq > ? ORDER BY last_seq`,
  )
  const selectMessage = column<number>(`SELECT seq FROM message_ids WHERE session = ${SESSION_KEY} AND id = ?`)
  const selectContent = column<Buffer>(`SELECT data FROM contents WHERE session = ${SESSION_KEY} AND hash = ?`)
  const selectHead = db.prepare<[string], { seq: number; snapshot: string | null }>(
    `SELECT seq, iif(octet_length(state) <= ${LARGEST_SNAPSHOT_BYTES}, state, NULL) AS snapshot
    FROM sessions LEFT JOIN snapshots ON session = key WHERE id = ?`,
  )
  const selectUnfinished = db.prepare<[], { sessionId: string; wakeMs: number }>(
    'SELECT id AS sessionId, wake_ms AS wakeMs FROM sessions WHERE wake_ms IS NOT NULL',
  )
  const allRecords = 'SELECT space, key, session_id AS sessionId, value FROM records'
  // By how many of space and key are given.
  const selectRecords = ['ORDER BY key', 'WHERE space = ? ORDER BY key', 'WHERE space = ? AND key = ?'].map((clause) =>
    db.prepare<string[], RecordRow>(`${allRecords} ${clause}`),
  )

  function putRecords(changes: readonly RecordChange[]): void {
    for (const { space, key, sessionId = null, value } of changes) {
      if (value === null) deleteRecord.run(space, key)
      else putRecord.run(space, key, sessionId, JSON.stringify(value))
    }
  }

  function appendOne(append: Append): AppendOutcome {
    const { events, snapshot, records, contents } = append
    const key = sessions.advance(append)
    if (key === undefined) return 'conflict'
    for (const { lastSeq, json } of rowsOf(events)) insertAppend.run(key, lastSeq, json)
    for (const event of events) if (event.type === 'message_received') insertMessageId.run(key, event.id, event.seq)
    if (snapshot !== undefined) putSnapshot.run(key, snapshot)
    if (records) putRecords(records)
    if (contents) for (const { hash, data } of contents) insertContent.run(key, hash, data)
    return 'committed'
  }

  const appendAll = db.transaction((appends: readonly Append[]) => appends.map(appendOne))

  const eraseRows = db.transaction((sessionId: string) => {
    for (const table of ['appends', 'message_ids', 'snapshots', 'contents', 'unindexed'])
      db.prepare(`DELETE FROM ${table} WHERE session = ${SESSION_KEY}`).run(sessionId)
    db.prepare('DELETE FROM records WHERE session_id = ?').run(sessionId)
    db.prepare('DELETE FROM sessions WHERE id = ?').run(sessionId)
  })

  /** Left to SQLite, it would come inside a later large commit, and hold up every session for both at once. */
  function checkpointSoon(): void {
    const checkpoint = (): void => {
      try {
        db.pragma('wal_checkpoint(PASSIVE)')
      } catch {
        // The database was closed, or its disk is failing, which the next commit reports.
      }
    }
    setTimeout(checkpoint, CHECKPOINT_AFTER_MS).unref()
  }

  return {
    search: prepareSearch(db, sessions),
    append(appends) {
      try {
        const outcomes = appendAll(appends)
        if (appends.some(hasLargeContents)) checkpointSoon()
        return outcomes
      } catch (error) {
        sessions.forget()
        throw error
      }
    },
    read(sessionId, after, limit, enoughBytes = Number.POSITIVE_INFINITY) {
      const found: SessionEvent[] = []
      let bytes = 0
      for (const json of selectAppends.iterate(sessionId, after)) {
        const events: SessionEvent[] = JSON.parse(json)
        for (const event of events) if (event.seq > after && found.length < limit) found.push(event)
        bytes += json.length
        if (found.length >= limit || bytes >= enoughBytes) break
      }
      return found
    },
    load: (sessionId) => selectHead.get(sessionId),
    findMessage: (sessionId, messageId) => selectMessage.get(sessionId, messageId),
    readContent: (sessionId, hash) => selectContent.get(sessionId, hash),
    list: sessions.list,
    unfinished: () => selectUnfinished.all(),
    erase(sessionId) {
      sessions.forget()
      eraseRows(sessionId)
      // The write-ahead log still holds the erased pages.
      db.pragma('wal_checkpoint(TRUNCATE)')
    },
    records(space, key) {
      const address = [space, key].filter((part) => part !== undefined)
      return recordsIn(selectRecords[address.length]?.all(...address) ?? [])
    },
    putRecords: db.transaction(putRecords),
  }
}
