import type { FoundPassage, IndexUpdate, Lag, Mark, SearchIndex } from '../search-index.ts'
import { RECENT_EVENTS, termsOf, termsWanted } from '../search-terms.ts'
import type { Database } from './database.ts'
import { listSessions } from './reads.ts'

const BEHIND = `SELECT id AS "sessionId", key::text AS ticket, seq FROM turnwise_sessions
  WHERE indexed_seq < seq ORDER BY updated_at DESC LIMIT $1`

const MARKS = `SELECT id, m.seq, state, m.seq < s.seq AS "isBehind"
  FROM turnwise_sessions s JOIN turnwise_search_marks m ON session = key WHERE id = ANY($1)`

/**
 * A statement of its own, so that no append waits while passages are written. If it skips a session or never runs, that
 * one only seems to be behind, until its next update.
 */
const NOTE_MARKS = `UPDATE turnwise_sessions s SET indexed_seq = m.seq FROM turnwise_search_marks m
  WHERE m.session = s.key AND m.session = ANY($1) AND s.key = ANY(array(
    SELECT key FROM turnwise_sessions WHERE key = ANY($1) FOR NO KEY UPDATE SKIP LOCKED))`

const IS_WANTED = `(w.audiences IS NULL OR audience = ANY(w.audiences)) AND words LIKE ALL($2)`

/** Each passage also has a term for its session. `OFFSET 0` keeps the planner from reading a long one through instead. */
const LATEST = `SELECT s.id, p.turn, p.content
  FROM json_to_recordset($1) AS w ("sessionId" text, audiences text[])
  JOIN turnwise_sessions s ON s.id = w."sessionId" AND s.id = ANY($4), LATERAL (
    (SELECT turn, content FROM turnwise_passages
      WHERE session = s.key AND number >= s.seq - ${RECENT_EVENTS} AND ${IS_WANTED} ORDER BY number DESC, part DESC LIMIT 1)
    UNION ALL
    (SELECT turn, content FROM (
      SELECT * FROM turnwise_passages WHERE s.seq > ${RECENT_EVENTS} AND terms @@ ($3 || ' & _' || s.key)::tsquery OFFSET 0
    ) AS proposed WHERE ${IS_WANTED} ORDER BY number DESC, part DESC LIMIT 1)
    LIMIT 1
  ) AS p`

const tsqueryOf = (needles: readonly string[]): string => termsWanted(needles).join(' & ')

const patternOf = (needle: string): string => `%${needle.replace(/[\\%_]/g, '\\$&')}%`

function updateParameters(updates: readonly IndexUpdate[]): string[] {
  const rowsOf = (each: (update: IndexUpdate) => readonly object[]): string =>
    JSON.stringify(updates.flatMap((update) => each(update).map((row) => ({ session: update.ticket, ...row }))))
  return [
    rowsOf(({ fromSeq, mark }) => [{ from_seq: fromSeq, ...mark }]),
    rowsOf(({ removed }) => removed.map((number) => ({ number }))),
    rowsOf(({ added, ticket }) => added.map((each) => ({ ...each, terms: `_${ticket} ${termsOf(each.words)}` }))),
    rowsOf(({ moved }) => moved),
  ]
}

export function searchIndexOf(db: () => Database): SearchIndex {
  return {
    behind: (limit) => db().query<Lag>(BEHIND, [limit]),

    async marks(sessionIds) {
      const rows = await db().query<Mark & { id: string; isBehind: boolean }>(MARKS, [sessionIds])
      return new Map(rows.map(({ id, ...mark }) => [id, mark]))
    },

    async update(updates) {
      const [result] = await db().query<{ keys: string[] }>(
        'SELECT turnwise_update_index($1, $2, $3, $4) AS keys',
        updateParameters(updates),
      )
      const updated = new Set(result?.keys)
      await db().query(NOTE_MARKS, [[...updated]])
      return updates.map(({ ticket }) => updated.has(ticket))
    },

    candidates: (query, needles) => listSessions(db(), query, tsqueryOf(needles)),

    async latest(scopes, needles) {
      const rows = await db().query<FoundPassage & { id: string }>(LATEST, [
        JSON.stringify(scopes),
        needles.map(patternOf),
        tsqueryOf(needles),
        scopes.map(({ sessionId }) => sessionId),
      ])
      return new Map(rows.map(({ id, ...passage }) => [id, passage]))
    },
  }
}
