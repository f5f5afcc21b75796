import type { Database } from 'better-sqlite3'
import type { SessionEvent } from '../../core/events/index.ts'
import type { SessionSummary } from '../../view/types.ts'
import {
  type Append,
  type AppendOutcome,
  foldForSearch,
  type ListQuery,
  type RecordChange,
  type Store,
  type StoredRecord,
  searchTextOf,
} from '../store.ts'

/** The store's operations, as SQLite runs them: at once. */
export type Queries = {
  [Name in Exclude<keyof Store, 'open' | 'close' | 'cluster'>]: (
    ...args: Parameters<Store[Name]>
  ) => Awaited<ReturnType<Store[Name]>>
}

interface RecordRow {
  space: string
  key: string
  sessionId: string | null
  value: string
}

const SESSION_KEY = '(SELECT key FROM sessions WHERE id = ?)'

export function prepareQueries(db: Database): Queries {
  const column = <Value>(sql: string) => db.prepare<unknown[], Value>(sql).pluck()
  const selectSession = db
    .prepare<[string], [key: number, seq: number]>('SELECT key, seq FROM sessions WHERE id = ?')
    .raw()
  const insertSession = db.prepare(`
    INSERT INTO sessions (seq, status, needs_you, updated_at, wake_ms, search_text, summary, id)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?)`)
  const updateSession = db.prepare(`
    UPDATE sessions SET seq = ?, status = ?, needs_you = ?, updated_at = ?, wake_ms = ?, search_text = ?, summary = ?
    WHERE key = ?`)
  const insertAppend = db.prepare('INSERT INTO appends (session, last_seq, events) VALUES (?, ?, ?)')
  const insertMessageId = db.prepare('INSERT INTO message_ids (session, id, seq) VALUES (?, ?, ?)')
  const putSnapshot = db.prepare('INSERT OR REPLACE INTO snapshots (session, state) VALUES (?, ?)')
  const putRecord = db.prepare('INSERT OR REPLACE INTO records (space, key, session_id, value) VALUES (?, ?, ?, ?)')
  const deleteRecord = db.prepare('DELETE FROM records WHERE space = ? AND key = ?')
  const selectAppends = column<string>(
    `SELECT events FROM appends WHERE session = ${SESSION_KEY} AND last_seq > ? ORDER BY last_seq`,
  )
  const selectMessage = column<number>(`SELECT seq FROM message_ids WHERE session = ${SESSION_KEY} AND id = ?`)
  const selectHead = db.prepare<[string], { seq: number; snapshot: string | null }>(
    'SELECT seq, state AS snapshot FROM sessions LEFT JOIN snapshots ON session = key WHERE id = ?',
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

  function appendOne({ sessionId, events, summary, wakeMs, snapshot, records }: Append): AppendOutcome {
    const [knownKey, seq] = selectSession.get(sessionId) ?? [undefined, 0]
    if (events[0]?.seq !== seq + 1) return 'conflict'
    const lastSeq = seq + events.length
    const { status, needsYou, updatedAt } = summary
    const write = knownKey === undefined ? insertSession : updateSession
    const searchText = searchTextOf(summary)
    const { lastInsertRowid } = write.run(
      lastSeq,
      status,
      Number(needsYou),
      updatedAt,
      wakeMs,
      searchText,
      JSON.stringify(summary),
      knownKey ?? sessionId,
    )
    const key = knownKey ?? lastInsertRowid
    insertAppend.run(key, lastSeq, JSON.stringify(events))
    for (const event of events) if (event.type === 'message_received') insertMessageId.run(key, event.id, event.seq)
    if (snapshot !== undefined) putSnapshot.run(key, snapshot)
    if (records) putRecords(records)
    return 'committed'
  }

  const eraseRows = db.transaction((sessionId: string) => {
    for (const table of ['appends', 'message_ids', 'snapshots'])
      db.prepare(`DELETE FROM ${table} WHERE session = ${SESSION_KEY}`).run(sessionId)
    db.prepare('DELETE FROM records WHERE session_id = ?').run(sessionId)
    db.prepare('DELETE FROM sessions WHERE id = ?').run(sessionId)
  })

  return {
    append: db.transaction((appends: readonly Append[]) => appends.map(appendOne)),
    read(sessionId, after, limit) {
      const found: SessionEvent[] = []
      for (const json of selectAppends.iterate(sessionId, after)) {
        const events: SessionEvent[] = JSON.parse(json)
        for (const event of events) if (event.seq > after && found.length < limit) found.push(event)
        if (found.length >= limit) break
      }
      return found
    },
    load: (sessionId) => selectHead.get(sessionId),
    findMessage: (sessionId, messageId) => selectMessage.get(sessionId, messageId),
    list: (query) => listSessions(db, query),
    unfinished: () => selectUnfinished.all(),
    erase(sessionId) {
      eraseRows(sessionId)
      // The write-ahead log still holds the erased pages.
      db.pragma('wal_checkpoint(TRUNCATE)')
    },
    records(space, key) {
      const address = [space, key].filter((part) => part !== undefined)
      const rows = selectRecords[address.length]?.all(...address) ?? []
      return rows.map(
        (row): StoredRecord => ({ ...row, sessionId: row.sessionId ?? undefined, value: JSON.parse(row.value) }),
      )
    },
    putRecords: db.transaction(putRecords),
  }
}

function listSessions(db: Database, { status, needsYou, search, after, limit }: ListQuery): SessionSummary[] {
  const conditions = [
    status !== undefined && 'status = @status',
    needsYou !== undefined && `needs_you = ${Number(needsYou)}`,
    search !== undefined && 'instr(search_text, @search) > 0',
    after !== undefined && '(updated_at, id) < (@updatedAt, @id)',
  ]
  const where = conditions.filter(Boolean).join(' AND ') || 'true'
  return db
    .prepare<object, string>(
      `SELECT summary FROM sessions WHERE ${where} ORDER BY updated_at DESC, id DESC LIMIT @limit`,
    )
    .pluck()
    .all({ status, search: search && foldForSearch(search), updatedAt: after?.updatedAt, id: after?.id, limit })
    .map((json): SessionSummary => JSON.parse(json))
}
