import type { SessionEvent } from '../../extended-core.ts'
import type { SessionSummary } from '../../view/types.ts'
import { foldForSearch, type ListQuery, metadataLinesOf } from '../listing.ts'
import { LARGEST_SNAPSHOT_BYTES, type RecordRow, recordsIn, type SummaryRow, summaryIn } from '../rows.ts'
import type { Store } from '../store.ts'
import type { Database } from './database.ts'

const LARGEST_SEQ = 2 ** 31 - 1
const SESSION_KEY = '(SELECT key FROM turnwise_sessions WHERE id = $1)'

/**
 * The second bound is the end of the row that holds the last event wanted, so that the scan stops there.
 * A large row's size is known without fetching it.
 */
const READ = {
  name: 'read',
  text: `SELECT events FROM (
    SELECT events, last_seq, sum(octet_length(events)) OVER (ORDER BY last_seq) - octet_length(events) AS bytes_before
    FROM turnwise_appends WHERE session = ${SESSION_KEY} AND last_seq > $2 AND last_seq <= coalesce(
      (SELECT min(last_seq) FROM turnwise_appends WHERE session = ${SESSION_KEY} AND last_seq >= $3), $3)
  ) AS wanted WHERE bytes_before < $4::bigint ORDER BY last_seq`,
}
const LOAD = {
  name: 'load',
  text: `SELECT seq, CASE WHEN octet_length(state) <= ${LARGEST_SNAPSHOT_BYTES} THEN state END AS snapshot
    FROM turnwise_sessions LEFT JOIN turnwise_snapshots ON session = key WHERE id = $1`,
}
const FIND_MESSAGE = {
  name: 'find message',
  text: `SELECT seq FROM turnwise_message_ids WHERE session = ${SESSION_KEY} AND id = $2`,
}
const READ_CONTENT = {
  name: 'read content',
  text: `SELECT data FROM turnwise_contents WHERE session = ${SESSION_KEY} AND hash = $2`,
}

const FILTERS = `($1::text IS NULL OR status = $1) AND ($2::boolean IS NULL OR needs_you = $2)
  AND ($4::text IS NULL OR (updated_at, id) < ($4, $5))
  AND ($7::text IS NULL OR owner_id = $7) AND ($8::text IS NULL OR assignee_id = $8) AND (NOT $9 OR assignee_id IS NULL)
  AND (cardinality($10::text[]) = 0 OR NOT EXISTS (SELECT FROM unnest($10) AS line WHERE strpos(metadata_text, line) = 0))`
const LISTED = 'SELECT id, summary, status, updated_at AS "updatedAt" FROM turnwise_sessions'
const IN_ORDER = 'ORDER BY updated_at DESC, id DESC LIMIT $6'
const LIST = `${LISTED} WHERE ${FILTERS} AND ($3::text IS NULL OR strpos(search_text, $3) > 0) ${IN_ORDER}`
/** Few sessions match where the index is asked, so they are found first and sorted afterwards. */
const LIST_PROPOSED = `WITH found AS MATERIALIZED (
    SELECT key, updated_at, id FROM turnwise_sessions WHERE ${FILTERS} AND strpos(search_text, $3) > 0
    UNION SELECT key, updated_at, id FROM turnwise_sessions
    WHERE ${FILTERS} AND key IN (SELECT session FROM turnwise_passages WHERE terms @@ $11::tsquery)
  ) ${LISTED} WHERE key = ANY(array(SELECT key FROM found ${IN_ORDER})) ${IN_ORDER}`

/** With `tsquery`, a search also matches the sessions that have a passage with those terms. */
export async function listSessions(db: Database, query: ListQuery, tsquery?: string): Promise<SessionSummary[]> {
  const { status, needsYou, search, owner, assignee, metadata = {}, after, limit } = query
  const values = [
    status,
    needsYou,
    search && foldForSearch(search),
    after?.updatedAt,
    after?.id,
    limit,
    owner,
    assignee,
    assignee === null,
    metadataLinesOf(metadata),
  ]
  const rows = await (tsquery === undefined
    ? db.query<SummaryRow>(LIST, values)
    : db.query<SummaryRow>(LIST_PROPOSED, [...values, tsquery]))
  return rows.map(summaryIn)
}

type Reads = Pick<Store, 'read' | 'load' | 'findMessage' | 'readContent' | 'list' | 'unfinished' | 'records'>

export function readsOf(db: () => Database): Reads {
  return {
    async read(sessionId, after, limit, enoughBytes = Number.MAX_SAFE_INTEGER) {
      const bounds = [after, after + limit].map((seq) => Math.min(seq, LARGEST_SEQ))
      const rows = await db().query<{ events: string }>(READ, [sessionId, ...bounds, enoughBytes])
      const events = rows.flatMap((row): SessionEvent[] => JSON.parse(row.events))
      return events.filter(({ seq }) => seq > after && seq <= after + limit)
    },

    load: async (sessionId) => (await db().query<{ seq: number; snapshot: string | null }>(LOAD, [sessionId]))[0],

    async findMessage(sessionId, messageId) {
      return messageId.includes('\0')
        ? undefined
        : (await db().query<{ seq: number }>(FIND_MESSAGE, [sessionId, messageId]))[0]?.seq
    },

    readContent: async (sessionId, hash) =>
      (await db().query<{ data: Buffer }>(READ_CONTENT, [sessionId, hash]))[0]?.data,

    list: async (query) => listSessions(db(), query),

    unfinished: () =>
      db().query(
        'SELECT id AS "sessionId", wake_ms::float8 AS "wakeMs" FROM turnwise_sessions WHERE wake_ms IS NOT NULL',
      ),

    async records(space, key) {
      const rows = await db().query<RecordRow>(
        `SELECT space, key, session_id AS "sessionId", value FROM turnwise_records
        WHERE ($1::text IS NULL OR space = $1) AND ($2::text IS NULL OR key = $2) ORDER BY key`,
        [space, key],
      )
      return recordsIn(rows)
    },
  }
}
