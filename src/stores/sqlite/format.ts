import type { Database } from 'better-sqlite3'
import { TurnwiseError } from '../../core/errors.ts'
import { ATTACHMENTS_MARK, detachFromRow } from '../contents.ts'
import { AMENDMENT_MARKS, OpeningFinder } from '../openings.ts'

/** "Turn" in ASCII. It marks a file as ours. */
const APPLICATION_ID = 0x5475726e

const BELONGING = `
  ALTER TABLE sessions ADD COLUMN owner_id TEXT;
  ALTER TABLE sessions ADD COLUMN assignee_id TEXT;
  ALTER TABLE sessions ADD COLUMN metadata_text TEXT NOT NULL DEFAULT '';
  CREATE INDEX sessions_by_owner ON sessions (owner_id, updated_at, id) WHERE owner_id IS NOT NULL;
  CREATE INDEX sessions_by_assignee ON sessions (assignee_id, updated_at, id) WHERE assignee_id IS NOT NULL;
  `

/** It starts empty, with every session behind, and the runtime fills it while it serves. */
const SEARCH_INDEX = `
  -- The sessions whose log has gone past their mark. No ticket is used twice, as a session's key can be.
  CREATE TABLE unindexed (ticket INTEGER PRIMARY KEY AUTOINCREMENT, session INTEGER NOT NULL UNIQUE) STRICT;
  INSERT INTO unindexed (session) SELECT key FROM sessions ORDER BY updated_at;

  -- Much less to read through than the table.
  CREATE INDEX sessions_by_text ON sessions (search_text);

  CREATE TABLE search_marks (session INTEGER PRIMARY KEY, seq INTEGER NOT NULL, state TEXT NOT NULL) STRICT;

  CREATE TABLE passages (
    id INTEGER PRIMARY KEY,
    turn INTEGER,
    audience TEXT NOT NULL,
    words TEXT NOT NULL,
    content TEXT NOT NULL
  ) STRICT;
  CREATE VIRTUAL TABLE passage_terms USING fts5 (terms, content = '', detail = none, columnsize = 0, tokenize = ascii);
  -- Otherwise a deleted passage's terms would stay in the file until their segment is merged.
  INSERT INTO passage_terms (passage_terms, rank) VALUES ('secure-delete', 1);
  `

/** Entry N takes a file from format version N to N + 1. A released entry never changes. */
const MIGRATIONS: (string | ((db: Database) => void))[] = [
  `
  CREATE TABLE sessions (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    seq INTEGER NOT NULL,
    status TEXT NOT NULL,
    needs_you INTEGER NOT NULL,
    updated_at TEXT NOT NULL,
    wake_ms INTEGER,
    search_text TEXT NOT NULL,
    summary TEXT NOT NULL
  ) STRICT;
  CREATE INDEX sessions_by_update ON sessions (updated_at, id);
  CREATE INDEX sessions_in_need ON sessions (updated_at, id) WHERE needs_you = 1;
  CREATE INDEX sessions_unfinished ON sessions (wake_ms) WHERE wake_ms IS NOT NULL;

  -- A row holds the events of one append, as a JSON array.
  CREATE TABLE appends (
    session INTEGER NOT NULL,
    last_seq INTEGER NOT NULL,
    events TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX appends_in_order ON appends (session, last_seq);

  CREATE TABLE message_ids (
    session INTEGER NOT NULL,
    id TEXT NOT NULL,
    seq INTEGER NOT NULL,
    PRIMARY KEY (session, id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE snapshots (session INTEGER PRIMARY KEY, state TEXT NOT NULL) STRICT;

  CREATE TABLE records (
    space TEXT NOT NULL,
    key TEXT NOT NULL,
    session_id TEXT,
    value TEXT NOT NULL,
    PRIMARY KEY (space, key)
  ) STRICT;
  CREATE INDEX records_by_session ON records (session_id) WHERE session_id IS NOT NULL;
  `,
  (db) => {
    moveContentsOutOfEvents(db)
    db.exec(BELONGING)
  },
  (db) => {
    correctOpenings(db)
    db.exec(SEARCH_INDEX)
  },
]

function correctOpenings(db: Database): void {
  const amended = db
    .prepare<string[], number>(
      'SELECT DISTINCT session FROM appends NOT INDEXED WHERE instr(events, ?) > 0 OR instr(events, ?) > 0',
    )
    .pluck()
    .all(...AMENDMENT_MARKS)
  const selectRows = db
    .prepare<[number], string>('SELECT events FROM appends WHERE session = ? ORDER BY last_seq')
    .pluck()
  const selectSummary = db.prepare<[number], string>('SELECT summary FROM sessions WHERE key = ?').pluck()
  const rewrite = db.prepare('UPDATE sessions SET summary = @summary, search_text = @searchText WHERE key = @key')
  const deleteSnapshot = db.prepare('DELETE FROM snapshots WHERE session = ?')
  for (const key of amended) {
    const finder = new OpeningFinder()
    for (const row of selectRows.iterate(key)) {
      finder.take(row)
      if (finder.isDone) break
    }
    const corrected = finder.correct(selectSummary.get(key) ?? '')
    if (!corrected) continue
    rewrite.run({ ...corrected, key })
    deleteSnapshot.run(key)
  }
}

function moveContentsOutOfEvents(db: Database): void {
  db.exec(`
  CREATE TABLE contents (
    session INTEGER NOT NULL,
    hash TEXT NOT NULL,
    data BLOB NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX contents_by_hash ON contents (session, hash);
  `)
  // One row at a time, since the store may be larger than memory.
  const selectNext = db.prepare<[number, string], { rowid: number; session: number; events: Buffer }>(
    'SELECT rowid, session, CAST(events AS BLOB) AS events FROM appends WHERE rowid > ? AND instr(events, ?) > 0 ORDER BY rowid LIMIT 1',
  )
  const rewrite = db.prepare('UPDATE appends SET events = ? WHERE rowid = ?')
  const insert = db.prepare('INSERT OR IGNORE INTO contents (session, hash, data) VALUES (?, ?, ?)')
  for (let row = selectNext.get(0, ATTACHMENTS_MARK); row; row = selectNext.get(row.rowid, ATTACHMENTS_MARK)) {
    const { json, contents } = detachFromRow(row.events)
    if (contents.length > 0) rewrite.run(json, row.rowid)
    for (const { hash, data } of contents) insert.run(row.session, hash, data)
  }
  // A snapshot is a cache, so one that holds an attachment gives way to the log.
  db.prepare('DELETE FROM snapshots WHERE instr(state, ?) > 0').run(ATTACHMENTS_MARK)
}

export const FORMAT_VERSION = MIGRATIONS.length

const readNumber = (db: Database, pragma: string): number => Number(db.pragma(pragma, { simple: true }))

/** Refuses a file that this release cannot use, before anything in it is changed. */
export function checkFormat(db: Database, path: string): void {
  const isEmpty = db.prepare('SELECT 1 FROM sqlite_schema LIMIT 1').get() === undefined
  if (!isEmpty && readNumber(db, 'application_id') !== APPLICATION_ID) {
    throw new TurnwiseError('store_failed', `${path} is another program's database. Give Turnwise a file of its own.`)
  }
  const version = readNumber(db, 'user_version')
  if (version > FORMAT_VERSION) {
    throw new TurnwiseError(
      'store_failed',
      `${path} was written by a newer Turnwise (format ${version}; this one reads up to ${FORMAT_VERSION}). Upgrade Turnwise. The file was not changed.`,
    )
  }
}

export function migrate(db: Database): void {
  const pending = MIGRATIONS.slice(readNumber(db, 'user_version'))
  if (pending.length === 0) return
  db.transaction(() => {
    for (const migration of pending) {
      if (typeof migration === 'string') db.exec(migration)
      else migration(db)
    }
    db.pragma(`application_id = ${APPLICATION_ID}`)
    db.pragma(`user_version = ${FORMAT_VERSION}`)
  })()
  // The write-ahead log has grown by all that was rewritten, and would keep that size.
  db.pragma('wal_checkpoint(TRUNCATE)')
}
