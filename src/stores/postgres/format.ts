import type { Client } from 'pg'
import { TurnwiseError } from '../../core/errors.ts'
import { ATTACHMENTS_MARK, detachFromRow } from '../contents.ts'
import { AMENDMENT_MARKS, OpeningFinder } from '../openings.ts'

/** Any number will do, as long as every release uses the same. */
const MIGRATION_LOCK = 0x5475726e

/** `owner` is taken: it is the process that runs the session. */
const BELONGING = `
  ALTER TABLE turnwise_sessions ADD owner_id text, ADD assignee_id text, ADD metadata_text text NOT NULL DEFAULT '';
  CREATE INDEX ON turnwise_sessions (owner_id, updated_at, id) WHERE owner_id IS NOT NULL;
  CREATE INDEX ON turnwise_sessions (assignee_id, updated_at, id) WHERE assignee_id IS NOT NULL;
  `

/** It starts empty, with every session behind, and the runtime fills it while it serves. */
const SEARCH_INDEX = `
  ALTER TABLE turnwise_sessions ADD indexed_seq integer NOT NULL DEFAULT 0;
  CREATE INDEX turnwise_sessions_unindexed ON turnwise_sessions (updated_at) WHERE indexed_seq < seq;

  CREATE TABLE turnwise_search_marks (session bigint PRIMARY KEY, seq integer NOT NULL, state text NOT NULL);

  CREATE TABLE turnwise_passages (
    session bigint NOT NULL,
    number integer NOT NULL,
    part integer NOT NULL,
    turn integer,
    audience text NOT NULL,
    words text COLLATE "C" NOT NULL,
    content text NOT NULL,
    terms tsvector NOT NULL,
    PRIMARY KEY (session, number, part)
  );
  -- Every search reads the whole list of pending entries, so it is kept short.
  CREATE INDEX ON turnwise_passages USING gin (terms) WITH (gin_pending_list_limit = 512);

  -- One call, so that a process that freezes holds no lock. Calls take turns, and each sees all that the last has added.
  -- The lock on a session's key holds off its erasure, and no append.
  CREATE FUNCTION turnwise_update_index(marks json, removed json, added json, moved json) RETURNS bigint[]
  LANGUAGE plpgsql AS $$
  DECLARE keys bigint[];
  BEGIN
    SET LOCAL synchronous_commit = off;
    PERFORM pg_advisory_xact_lock(${MIGRATION_LOCK}, 1);
    keys := array(
      SELECT session FROM json_to_recordset(marks) AS u (session bigint, from_seq integer)
      WHERE from_seq = coalesce((SELECT seq FROM turnwise_search_marks m WHERE m.session = u.session), 0));
    keys := array(SELECT key FROM turnwise_sessions WHERE key = ANY(keys) FOR KEY SHARE);
    DELETE FROM turnwise_passages p USING json_to_recordset(removed) AS r (session bigint, number integer)
    WHERE r.session = ANY(keys) AND p.session = r.session AND p.number = r.number;
    INSERT INTO turnwise_passages
    SELECT session, number, part, turn, audience, words, content, array_to_tsvector(string_to_array(terms, ' '))
    FROM json_to_recordset(added) AS a (
      session bigint, number integer, part integer, turn integer, audience text, words text, content text, terms text)
    WHERE session = ANY(keys) ON CONFLICT DO NOTHING;
    UPDATE turnwise_passages p SET turn = m.turn FROM json_to_recordset(moved) AS m (session bigint, number integer, turn integer)
    WHERE m.session = ANY(keys) AND p.session = m.session AND p.number = m.number;
    INSERT INTO turnwise_search_marks SELECT * FROM json_to_recordset(marks) AS u (session bigint, seq integer, state text)
    WHERE session = ANY(keys) AND seq IS NOT NULL ON CONFLICT (session) DO UPDATE SET seq = excluded.seq, state = excluded.state;
    RETURN keys;
  END $$;

  CREATE OR REPLACE FUNCTION turnwise_erase(erased_id text) RETURNS void LANGUAGE plpgsql AS $$
  DECLARE erased_key bigint;
  BEGIN
    DELETE FROM turnwise_sessions WHERE id = erased_id RETURNING key INTO erased_key;
    DELETE FROM turnwise_appends WHERE session = erased_key;
    DELETE FROM turnwise_message_ids WHERE session = erased_key;
    DELETE FROM turnwise_snapshots WHERE session = erased_key;
    DELETE FROM turnwise_records WHERE session_id = erased_id;
    DELETE FROM turnwise_search_marks WHERE session = erased_key;
    DELETE FROM turnwise_passages WHERE session = erased_key;
  END $$;
  `

/** Entry N takes a database from format version N to N + 1. A released entry never changes. */
const MIGRATIONS: (string | ((client: Client) => Promise<void>))[] = [
  `
  CREATE TABLE turnwise_leases (
    epoch bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    expires_at timestamptz NOT NULL
  );
  CREATE TABLE turnwise_duties (name text PRIMARY KEY, owner bigint NOT NULL);

  -- JSON is kept as text, since jsonb refuses the NUL and the lone surrogates that people's text may hold.
  CREATE TABLE turnwise_sessions (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id text COLLATE "C" NOT NULL UNIQUE,
    seq integer NOT NULL,
    owner bigint,
    wake_ms bigint,
    status text NOT NULL,
    needs_you boolean NOT NULL,
    created_at text NOT NULL,
    updated_at text COLLATE "C" NOT NULL,
    search_text text NOT NULL,
    summary text NOT NULL
  );
  CREATE INDEX ON turnwise_sessions (updated_at, id);
  CREATE INDEX ON turnwise_sessions (updated_at, id) WHERE needs_you;
  CREATE INDEX ON turnwise_sessions (wake_ms) WHERE wake_ms IS NOT NULL;

  -- A row holds the events of one append, as a JSON array.
  CREATE TABLE turnwise_appends (
    session bigint NOT NULL,
    last_seq integer NOT NULL,
    events text NOT NULL,
    PRIMARY KEY (session, last_seq)
  );
  CREATE TABLE turnwise_message_ids (
    session bigint NOT NULL,
    id text COLLATE "C" NOT NULL,
    seq integer NOT NULL,
    PRIMARY KEY (session, id)
  );
  CREATE TABLE turnwise_snapshots (session bigint PRIMARY KEY, state text NOT NULL);
  CREATE TABLE turnwise_records (
    space text COLLATE "C" NOT NULL,
    key text COLLATE "C" NOT NULL,
    session_id text,
    value text NOT NULL,
    PRIMARY KEY (space, key)
  );
  CREATE INDEX ON turnwise_records (session_id) WHERE session_id IS NOT NULL;

  -- First the session's row, which ends all appends to it. Each later statement sees whatever they had added.
  CREATE FUNCTION turnwise_erase(erased_id text) RETURNS void LANGUAGE plpgsql AS $$
  DECLARE erased_key bigint;
  BEGIN
    DELETE FROM turnwise_sessions WHERE id = erased_id RETURNING key INTO erased_key;
    DELETE FROM turnwise_appends WHERE session = erased_key;
    DELETE FROM turnwise_message_ids WHERE session = erased_key;
    DELETE FROM turnwise_snapshots WHERE session = erased_key;
    DELETE FROM turnwise_records WHERE session_id = erased_id;
  END $$;
  `,
  async (client) => {
    await moveContentsOutOfEvents(client)
    await client.query(BELONGING)
  },
  async (client) => {
    await client.query(SEARCH_INDEX)
    await correctOpenings(client)
  },
]

async function correctOpenings(client: Client): Promise<void> {
  const { rows: amended } = await client.query<{ key: string; summary: string }>(
    `SELECT key, summary FROM turnwise_sessions
    WHERE key IN (SELECT session FROM turnwise_appends WHERE strpos(events, $1) > 0 OR strpos(events, $2) > 0)`,
    AMENDMENT_MARKS,
  )
  for (const { key, summary } of amended) {
    const finder = new OpeningFinder()
    for (let after: number | undefined = 0; after !== undefined && !finder.isDone; ) {
      const { rows }: { rows: { events: string; last_seq: number }[] } = await client.query(
        'SELECT events, last_seq FROM turnwise_appends WHERE session = $1 AND last_seq > $2 ORDER BY last_seq LIMIT 8',
        [key, after],
      )
      for (const { events } of rows) finder.take(events)
      after = rows.at(-1)?.last_seq
    }
    const corrected = finder.correct(summary)
    if (!corrected) continue
    await client.query(
      `WITH dropped AS (DELETE FROM turnwise_snapshots WHERE session = $1)
      UPDATE turnwise_sessions SET summary = $2, search_text = $3 WHERE key = $1`,
      [key, corrected.summary, corrected.searchText],
    )
  }
}

/** The driver makes a string of each value, and a row can be larger than the heap. */
const READ_IN_PIECES = `
  WITH whole AS MATERIALIZED (
    SELECT convert_to(events, 'UTF8') AS bytes FROM turnwise_appends WHERE session = $1 AND last_seq = $2
  )
  SELECT substring(bytes FROM start FOR $3::integer) AS piece
  FROM whole, generate_series(1, length(bytes), $3::integer) AS start`

async function moveContentsOutOfEvents(client: Client): Promise<void> {
  // Adding the foreign key also holds off every append and erasure of a server that is still running, until the commit.
  // Most contents are compressed already, so the database is told not to try.
  await client.query(`
  CREATE TABLE turnwise_contents (
    session bigint NOT NULL REFERENCES turnwise_sessions ON DELETE CASCADE,
    hash text COLLATE "C" NOT NULL,
    data bytea NOT NULL,
    PRIMARY KEY (session, hash)
  );
  ALTER TABLE turnwise_contents ALTER data SET STORAGE EXTERNAL`)
  await client.query(
    'DECLARE attached NO SCROLL CURSOR FOR SELECT session, last_seq FROM turnwise_appends WHERE strpos(events, $1) > 0',
    [ATTACHMENTS_MARK],
  )
  // One row at a time, since the store may be larger than memory.
  const fetchNext = async () => (await client.query<{ session: string; last_seq: number }>('FETCH attached')).rows[0]
  for (let row = await fetchNext(); row; row = await fetchNext()) {
    const { session, last_seq: lastSeq } = row
    const { rows: pieces } = await client.query<{ piece: Buffer }>(READ_IN_PIECES, [session, lastSeq, 2 ** 22])
    const { json, contents } = detachFromRow(Buffer.concat(pieces.map(({ piece }) => piece)))
    if (contents.length === 0) continue
    await client.query('UPDATE turnwise_appends SET events = $3 WHERE session = $1 AND last_seq = $2', [
      session,
      lastSeq,
      json,
    ])
    for (const { hash, data } of contents)
      await client.query('INSERT INTO turnwise_contents VALUES ($1, $2, $3) ON CONFLICT DO NOTHING', [
        session,
        hash,
        data,
      ])
  }
  await client.query('CLOSE attached')
  // A snapshot is a cache, so one that holds an attachment gives way to the log.
  await client.query('DELETE FROM turnwise_snapshots WHERE strpos(state, $1) > 0', [ATTACHMENTS_MARK])
}

export const FORMAT_VERSION = MIGRATIONS.length

/** Servers that start together take turns here, and the later ones find nothing left to do. */
export async function migrate(client: Client): Promise<void> {
  const { rows: encodings } = await client.query<{ server_encoding: string }>('SHOW server_encoding')
  if (encodings[0]?.server_encoding !== 'UTF8') {
    throw new TurnwiseError('store_failed', "This database's encoding is not UTF8. Create one with ENCODING 'UTF8'.")
  }
  await client.query(`BEGIN; SELECT pg_advisory_xact_lock(${MIGRATION_LOCK})`)
  await client.query('CREATE TABLE IF NOT EXISTS turnwise_format (version integer PRIMARY KEY)')
  const { rows } = await client.query<{ version: number }>(
    'SELECT coalesce(max(version), 0) AS version FROM turnwise_format',
  )
  const version = rows[0]?.version ?? 0
  if (version > FORMAT_VERSION) {
    throw new TurnwiseError(
      'store_failed',
      `This database was written by a newer Turnwise (format ${version}; this one reads up to ${FORMAT_VERSION}). Upgrade Turnwise. The database was not changed.`,
    )
  }
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < version) continue
    await (typeof migration === 'string' ? client.query(migration) : migration(client))
    await client.query('INSERT INTO turnwise_format VALUES ($1)', [index + 1])
  }
  await client.query('COMMIT')
}
