import type { Database } from 'better-sqlite3'
import type { SessionSummary } from '../../view/types.ts'
import { foldForSearch, type ListQuery, metadataLinesOf, searchTextOf } from '../listing.ts'
import { type SummaryRow, summaryIn } from '../rows.ts'
import type { Append } from '../store.ts'

const ROWS_KEPT = 10_000

const HAS_TEXT = 'instr(search_text, @search) > 0'
const KEYS_BY_TEXT = `SELECT key FROM sessions INDEXED BY sessions_by_text WHERE ${HAS_TEXT}`

interface Row {
  key: number
  seq: number
  /** As it was last written by this process. */
  summary?: SessionSummary
  /** Whether it is known to be among the unindexed, so that most appends need not say so. */
  isBehind?: boolean
}

/** Whether two summaries differ only in status and time, which have columns of their own. */
const describeAlike = (a: SessionSummary, b: SessionSummary): boolean =>
  !a.needsYou &&
  !b.needsYou &&
  a.title === b.title &&
  a.goal === b.goal &&
  a.opening === b.opening &&
  a.mode === b.mode &&
  a.owner === b.owner &&
  a.assignee === b.assignee &&
  a.metadata === b.metadata

export interface SessionRows {
  /** Moves a session's row on, and gives its key; undefined if the append conflicts. */
  advance(append: Append): number | undefined
  /** Must be called when a transaction is rolled back, or a session erased. */
  forget(): void
  /** Must be called when a session leaves the unindexed. */
  indexed(sessionId: string): void
  /** With `proposed`, a search also matches the sessions whose keys that statement selects for its `@expression`. */
  list(query: ListQuery, proposed?: { keys: string; expression: string }): SessionSummary[]
}

/** The table of sessions. This process is its only writer, so it remembers rows, and rewrites only what has changed. */
export function sessionRows(db: Database): SessionRows {
  const remembered = new Map<string, Row>()
  const select = db.prepare<[string], Row>('SELECT key, seq FROM sessions WHERE id = ?')
  const touch = db.prepare('UPDATE sessions SET seq = ?, status = ?, updated_at = ?, wake_ms = ? WHERE key = ?')
  const rewrite = db.prepare(`
    UPDATE sessions SET seq = ?, status = ?, updated_at = ?, wake_ms = ?, needs_you = ?, search_text = ?, summary = ?,
      owner_id = ?, assignee_id = ?, metadata_text = ?
    WHERE key = ?`)
  const insert = db.prepare(`
    INSERT INTO sessions (seq, status, updated_at, wake_ms, needs_you, search_text, summary, owner_id, assignee_id, metadata_text, id)
    VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)`)
  const insertLag = db.prepare('INSERT OR IGNORE INTO unindexed (session) VALUES (?)')

  return {
    advance({ sessionId, events, summary, wakeMs }) {
      const row = remembered.get(sessionId) ?? select.get(sessionId)
      if (events[0]?.seq !== (row?.seq ?? 0) + 1) return undefined
      const seq = (row?.seq ?? 0) + events.length
      const { status, updatedAt, needsYou } = summary
      let key = row?.key ?? 0
      if (row?.summary && describeAlike(row.summary, summary)) touch.run(seq, status, updatedAt, wakeMs, key)
      else {
        const values = [
          seq,
          status,
          updatedAt,
          wakeMs,
          Number(needsYou),
          searchTextOf(summary),
          JSON.stringify(summary),
          summary.owner?.id ?? null,
          summary.assignee?.id ?? null,
          metadataLinesOf(summary.metadata).join(''),
        ]
        if (row) rewrite.run(...values, key)
        else key = Number(insert.run(...values, sessionId).lastInsertRowid)
      }
      if (!row?.isBehind) insertLag.run(key)
      if (remembered.size >= ROWS_KEPT) remembered.clear()
      remembered.set(sessionId, { key, seq, summary, isBehind: true })
      return key
    },

    forget: () => remembered.clear(),

    indexed(sessionId) {
      const row = remembered.get(sessionId)
      if (row) row.isBehind = false
    },

    list({ status, needsYou, search, owner, assignee, metadata = {}, after, limit }, proposed) {
      // Few sessions match where the index is asked, so they are found first and sorted afterwards.
      const time = proposed ? '+updated_at' : 'updated_at'
      const lines = Object.fromEntries(metadataLinesOf(metadata).map((line, index) => [`line${index}`, line]))
      const conditions = [
        status !== undefined && 'status = @status',
        needsYou !== undefined && `needs_you = ${Number(needsYou)}`,
        search !== undefined && (proposed ? `key IN (${KEYS_BY_TEXT} UNION ALL ${proposed.keys})` : HAS_TEXT),
        owner !== undefined && 'owner_id = @owner',
        assignee !== undefined && (assignee === null ? 'assignee_id IS NULL' : 'assignee_id = @assignee'),
        ...Object.keys(lines).map((name) => `instr(metadata_text, @${name}) > 0`),
        after !== undefined && `(${time}, id) < (@updatedAt, @id)`,
      ]
      const where = conditions.filter(Boolean).join(' AND ') || 'true'
      return db
        .prepare<object, SummaryRow>(
          `SELECT id, summary, status, updated_at AS updatedAt FROM sessions WHERE ${where} ORDER BY ${time} DESC, id DESC LIMIT @limit`,
        )
        .all({
          ...lines,
          owner,
          assignee,
          status,
          search: search && foldForSearch(search),
          updatedAt: after?.updatedAt,
          id: after?.id,
          limit,
          expression: proposed?.expression,
        })
        .map(summaryIn)
    },
  }
}
