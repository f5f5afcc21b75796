import { present } from '../../core/invariants.ts'
import { metadataLinesOf, searchTextOf } from '../listing.ts'
import { rowsOf } from '../rows.ts'
import type { Append, AppendOutcome, RecordChange } from '../store.ts'
import { CHANNEL, type Database, type Statement } from './database.ts'

/** `changed_records` has the columns space, key, session_id and value. */
const WRITE_RECORDS = `
  records_put AS (
    INSERT INTO turnwise_records SELECT * FROM changed_records WHERE value IS NOT NULL ORDER BY space, key
    ON CONFLICT (space, key) DO UPDATE SET session_id = excluded.session_id, value = excluded.value
  ), records_deleted AS (
    DELETE FROM turnwise_records r USING changed_records c WHERE c.value IS NULL AND r.space = c.space AND r.key = c.key
  )`

/**
 * One statement, so that a process that freezes holds no lock. Rows are locked in the order of their ids, so that two
 * processes' commits cannot deadlock. An owner's append needs a living lease and a session that is its own or nobody's;
 * a guest's needs a session that somebody else is to act on.
 */
const appendStatement = (name: string, alsoWrite = ''): Statement => ({
  name,
  text: `
  WITH lease AS (
    SELECT epoch FROM turnwise_leases WHERE epoch = $1 AND expires_at > now()
  ), input AS (
    SELECT * FROM json_to_recordset($2) AS input (
      id text, expected integer, seq integer, guest boolean, wake_ms bigint, status text, needs_you boolean,
      created_at text, updated_at text, search_text text, summary text, events text, earlier_rows json, snapshot text,
      owner_id text, assignee_id text, metadata_text text)
  ), locked AS MATERIALIZED (
    SELECT key, id FROM turnwise_sessions WHERE id = ANY($3) ORDER BY id FOR NO KEY UPDATE
  ), updated AS (
    UPDATE turnwise_sessions s SET
      seq = i.seq, wake_ms = i.wake_ms, status = i.status, needs_you = i.needs_you, updated_at = i.updated_at,
      search_text = i.search_text, summary = i.summary,
      owner_id = i.owner_id, assignee_id = i.assignee_id, metadata_text = i.metadata_text,
      owner = CASE WHEN i.guest THEN s.owner WHEN i.wake_ms = 0 THEN $1 END
    FROM locked l JOIN input i USING (id)
    WHERE s.id = ANY($3) AND s.key = l.key AND s.seq = i.expected AND s.created_at = i.created_at AND CASE
      WHEN i.guest THEN s.wake_ms = 0
      ELSE EXISTS (SELECT FROM lease) AND (s.owner = $1 OR s.wake_ms IS DISTINCT FROM 0) END
    RETURNING s.key, s.id
  ), inserted AS (
    INSERT INTO turnwise_sessions (id, seq, owner, wake_ms, status, needs_you, created_at, updated_at, search_text, summary,
      owner_id, assignee_id, metadata_text)
    SELECT id, seq, CASE WHEN wake_ms = 0 AND NOT guest THEN $1 END, wake_ms, status, needs_you, created_at, updated_at, search_text, summary,
      owner_id, assignee_id, metadata_text
    FROM input WHERE expected = 0 AND (guest OR EXISTS (SELECT FROM lease)) ORDER BY id
    ON CONFLICT (id) DO NOTHING RETURNING key, id
  ), done AS (
    SELECT d.key, i.* FROM (TABLE updated UNION ALL TABLE inserted) d JOIN input i USING (id)
  ), events AS (
    INSERT INTO turnwise_appends SELECT key, seq, events FROM done
    UNION ALL SELECT key, r.* FROM done, json_to_recordset(earlier_rows) AS r ("lastSeq" integer, json text)
  ), message_ids AS (
    INSERT INTO turnwise_message_ids SELECT d.key, m.id, m.seq
    FROM json_to_recordset($4) AS m (session text, id text, seq integer) JOIN done d ON d.id = m.session
  ), snapshots AS (
    INSERT INTO turnwise_snapshots SELECT key, snapshot FROM done WHERE snapshot IS NOT NULL
    ON CONFLICT (session) DO UPDATE SET state = excluded.state
  ), changed_records AS (
    SELECT DISTINCT ON (r.space, r.key) r.space, r.key, r.session_id, r.value
    FROM json_to_recordset($5) AS r (session text, place integer, space text, key text, session_id text, value text)
    JOIN done d ON d.id = r.session ORDER BY r.space, r.key, r.place DESC
  ), ${WRITE_RECORDS}${alsoWrite}
  SELECT array(SELECT id FROM done) AS committed, EXISTS (SELECT FROM lease) AS leased,
    (SELECT count(pg_notify('${CHANNEL}', news)) FROM unnest($6::text[]) AS news) AS notified`,
})

const APPEND = appendStatement('append')

/** All contents come as one parameter, since the driver sends that in binary, and an array as text of twice the size. */
const APPEND_WITH_CONTENTS = appendStatement(
  'append with contents',
  `, contents AS (
    INSERT INTO turnwise_contents SELECT d.key, c.hash, substring($8::bytea FROM c.start + 1 FOR c.bytes)
    FROM json_to_recordset($7) AS c (session text, hash text, start integer, bytes integer) JOIN done d ON d.id = c.session
    ON CONFLICT DO NOTHING
  )`,
)

const PUT_RECORDS = {
  name: 'put records',
  text: `
  WITH changed_records AS (
    SELECT DISTINCT ON (space, key) space, key, session_id, value
    FROM json_to_recordset($1) AS r (place integer, space text, key text, session_id text, value text)
    ORDER BY space, key, place DESC
  ), ${WRITE_RECORDS}
  SELECT pg_notify('${CHANNEL}', news) FROM unnest($2::text[]) AS news`,
}

const recordRow = ({ space, key, sessionId, value }: RecordChange, place: number): object => ({
  place,
  space,
  key,
  session_id: sessionId,
  value: value === null ? null : JSON.stringify(value),
})

const spacesOf = (records: readonly RecordChange[]): string[] => [...new Set(records.map(({ space }) => space))]

const lastSeqOf = ({ events }: Append): number => present(events.at(-1), "an append's last event").seq

function sessionRow(append: Append): object {
  const { sessionId, events, summary, wakeMs, snapshot, guest = false } = append
  const rows = rowsOf(events)
  return {
    id: sessionId,
    expected: lastSeqOf(append) - events.length,
    seq: lastSeqOf(append),
    guest,
    wake_ms: wakeMs,
    status: summary.status,
    needs_you: summary.needsYou,
    created_at: summary.createdAt,
    updated_at: summary.updatedAt,
    search_text: searchTextOf(summary),
    summary: JSON.stringify(summary),
    owner_id: summary.owner?.id,
    assignee_id: summary.assignee?.id,
    metadata_text: metadataLinesOf(summary.metadata).join(''),
    events: rows.at(-1)?.json,
    earlier_rows: rows.length > 1 ? rows.slice(0, -1) : undefined,
    snapshot,
  }
}

/** The last two parameters of `APPEND_WITH_CONTENTS`; none if there is no content. */
function contentParameters(appends: readonly Append[]): unknown[] {
  const places: object[] = []
  const pieces: Uint8Array[] = []
  let start = 0
  for (const { sessionId, contents = [] } of appends) {
    for (const { hash, data } of contents) {
      places.push({ session: sessionId, hash, start, bytes: data.length })
      pieces.push(data)
      start += data.length
    }
  }
  return places.length > 0 ? [JSON.stringify(places), Buffer.concat(pieces)] : []
}

export async function append(db: Database, epoch: string | null, appends: readonly Append[]): Promise<AppendOutcome[]> {
  const messageIds = appends.flatMap(({ sessionId, events }) =>
    events.flatMap((event) =>
      event.type === 'message_received' ? [{ session: sessionId, id: event.id, seq: event.seq }] : [],
    ),
  )
  const records = appends.flatMap(({ sessionId, records = [] }) =>
    records.map((record) => ({ session: sessionId, record })),
  )
  const news = db.notifications({
    appended: appends.map((each) => [each.sessionId, lastSeqOf(each)]),
    spaces: spacesOf(records.map(({ record }) => record)),
  })
  const contents = contentParameters(appends)
  const statement = contents.length > 0 ? APPEND_WITH_CONTENTS : APPEND
  const [result] = await db.query<{ committed: string[]; leased: boolean }>(statement, [
    epoch,
    JSON.stringify(appends.map(sessionRow)),
    appends.map(({ sessionId }) => sessionId),
    JSON.stringify(messageIds),
    JSON.stringify(records.map(({ session, record }, place) => ({ session, ...recordRow(record, place) }))),
    news,
    ...contents,
  ])
  const committed = new Set(result?.committed)
  if (committed.size === 0 && !result?.leased && appends.some(({ guest }) => !guest))
    throw new Error("this server's lease has lapsed")
  return appends.map(({ sessionId }) => (committed.has(sessionId) ? 'committed' : 'conflict'))
}

export async function putRecords(db: Database, changes: readonly RecordChange[]): Promise<void> {
  await db.query(PUT_RECORDS, [JSON.stringify(changes.map(recordRow)), db.notifications({ spaces: spacesOf(changes) })])
}
