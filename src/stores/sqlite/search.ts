import type { Database } from 'better-sqlite3'
import type { SessionSummary } from '../../view/types.ts'
import type { FoundPassage, IndexUpdate, Lag, Mark, SearchIndex } from '../search-index.ts'
import { RECENT_EVENTS, termsOf, termsWanted } from '../search-terms.ts'
import type { SessionRows } from './session-rows.ts'

/** The index's operations, as SQLite runs them: at once. */
export type SearchQueries = {
  [Name in keyof SearchIndex]: (...args: Parameters<SearchIndex[Name]>) => Awaited<ReturnType<SearchIndex[Name]>>
} & {
  /** Removes a session's mark and some of its passages. True once none is left. Nothing is added to it meanwhile. */
  eraseSome(sessionId: string): boolean
}

// A passage's id is its session's key, its number and its part, from the high bits down. So a session's passages lie
// together, and the full-text index alone tells which sessions match.
const PART_BITS = 10n
const SESSION_SHIFT = 36n
const NUMBER_COUNT = 2 ** Number(SESSION_SHIFT - PART_BITS)

const firstId = (key: number, number: number): bigint => (BigInt(key) << SESSION_SHIFT) + (BigInt(number) << PART_BITS)

/** The ids of the passages from one number up to, and not including, another. */
const idsBetween = (key: number, from: number, to: number): { first: bigint; last: bigint } => ({
  first: firstId(key, from),
  last: firstId(key, to) - 1n,
})

/**
 * Overwriting a term in the index is slow. So a long session is erased in turns, with other work between them, and a
 * passage that is removed only loses its `content`. Its terms go with its session, as its text in the log does.
 */
const ERASED_CHARS_AT_ONCE = 1000

const IS_WANTED = `(@audiences IS NULL OR audience IN (SELECT value FROM json_each(@audiences)))
  AND instr(words, @needle) > 0 AND NOT EXISTS (SELECT 1 FROM json_each(@needles) WHERE instr(words, value) = 0)
  AND content != ''`

const expressionOf = (needles: readonly string[]): string =>
  termsWanted(needles)
    .map((term) => `"${term}"`)
    .join(' ')

interface Words {
  id: bigint
  words: string
}

export function prepareSearch(db: Database, sessions: SessionRows): SearchQueries {
  const erasing = new Set<number>()
  const selectSession = db.prepare<[string], { key: number; seq: number }>('SELECT key, seq FROM sessions WHERE id = ?')
  const selectBehind = db.prepare<[number], Lag & { key: number }>(
    `SELECT id AS sessionId, CAST(ticket AS TEXT) AS ticket, seq, key
    FROM unindexed CROSS JOIN sessions ON key = session ORDER BY unindexed.ticket DESC LIMIT ?`,
  )
  const selectMark = db.prepare<[string], Mark & { headSeq: number }>(
    'SELECT m.seq, state, s.seq AS headSeq FROM sessions s JOIN search_marks m ON session = key WHERE id = ?',
  )
  const selectUpdatable = db.prepare<[string, number], { key: number; seq: number }>(
    `SELECT key, s.seq FROM unindexed u JOIN sessions s ON key = u.session LEFT JOIN search_marks m ON m.session = key
    WHERE ticket = ? AND coalesce(m.seq, 0) = ?`,
  )
  const putMark = db.prepare('INSERT OR REPLACE INTO search_marks (session, seq, state) VALUES (?, ?, ?)')
  const deleteMark = db.prepare('DELETE FROM search_marks WHERE session = ?')
  const insertLag = db.prepare('INSERT OR IGNORE INTO unindexed (session) VALUES (?)')
  const deleteLag = db.prepare('DELETE FROM unindexed WHERE session = ?')
  const selectWords = db
    .prepare<object, Words>('SELECT id, words FROM passages WHERE id BETWEEN @first AND @last')
    .safeIntegers()
  const selectRemoved = db
    .prepare<[bigint], Words>("SELECT id, words FROM passages WHERE id = ? AND content = ''")
    .safeIntegers()
  const removePassage = db.prepare("UPDATE passages SET content = '' WHERE id BETWEEN @first AND @last")
  const insertPassage = db.prepare(
    'INSERT OR IGNORE INTO passages (id, audience, words, turn, content) VALUES (?, ?, ?, ?, ?)',
  )
  const movePassage = db.prepare('UPDATE passages SET turn = @turn WHERE id BETWEEN @first AND @last')
  const deletePassage = db.prepare('DELETE FROM passages WHERE id = ?')
  const insertTerms = db.prepare('INSERT INTO passage_terms (rowid, terms) VALUES (?, ?)')
  const deleteTerms = db.prepare("INSERT INTO passage_terms (passage_terms, rowid, terms) VALUES ('delete', ?, ?)")
  const selectRecent = db.prepare<object, FoundPassage>(
    `SELECT turn, content FROM passages WHERE id BETWEEN @first AND @last AND ${IS_WANTED} ORDER BY id DESC LIMIT 1`,
  )
  const selectOlder = db.prepare<object, FoundPassage>(
    `SELECT turn, content FROM passage_terms t CROSS JOIN passages ON id = t.rowid
    WHERE passage_terms MATCH @expression AND t.rowid BETWEEN @first AND @last AND ${IS_WANTED}
    ORDER BY t.rowid DESC LIMIT 1`,
  )

  function erase(passages: readonly Words[]): void {
    for (const { id } of passages) deletePassage.run(id)
    for (const { id, words } of passages) deleteTerms.run(id, termsOf(words))
  }

  function updateOne(update: IndexUpdate, inserted: Words[]): boolean {
    const { sessionId, ticket, fromSeq, removed, added, moved, mark } = update
    const { key, seq } = selectUpdatable.get(ticket, fromSeq) ?? {}
    if (key === undefined || erasing.has(key)) return false
    for (const number of removed) removePassage.run(idsBetween(key, number, number + 1))
    for (const { number, part, audience, words, turn, content } of added) {
      if (number >= NUMBER_COUNT) throw new Error(`The session "${sessionId}" has too many events to be searched.`)
      const id = firstId(key, number) + BigInt(part)
      erase(selectRemoved.all(id))
      if (insertPassage.run(id, audience, words, turn, content).changes > 0) inserted.push({ id, words })
    }
    for (const { number, turn } of moved) movePassage.run({ turn, ...idsBetween(key, number, number + 1) })
    if (mark) putMark.run(key, mark.seq, mark.state)
    if (mark?.seq === seq) {
      deleteLag.run(key)
      sessions.indexed(sessionId)
    }
    return true
  }

  const updateAll = db.transaction((updates: readonly IndexUpdate[]) => {
    const inserted: Words[] = []
    const outcomes = updates.map((update) => updateOne(update, inserted))
    // The index starts a new segment whenever an id is lower than the last.
    for (const { id, words } of inserted.sort((a, b) => Number(a.id - b.id))) insertTerms.run(id, termsOf(words))
    return outcomes
  })

  /** If the process dies before the session is erased, it is indexed anew. */
  const eraseSome = db.transaction((key: number) => {
    deleteMark.run(key)
    insertLag.run(key)
    const some: Words[] = []
    let chars = 0
    for (const passage of selectWords.iterate(idsBetween(key, 0, NUMBER_COUNT))) {
      some.push(passage)
      chars += passage.words.length
      if (chars >= ERASED_CHARS_AT_ONCE) break
    }
    erase(some)
    return chars < ERASED_CHARS_AT_ONCE
  })

  /** What a power cut takes of the index is made again from the logs, so it need not wait for the disk. */
  function unsynced<Value>(write: () => Value): Value {
    db.pragma('synchronous = NORMAL')
    try {
      return write()
    } finally {
      db.pragma('synchronous = FULL')
    }
  }

  return {
    behind: (limit) => selectBehind.all(limit).flatMap(({ key, ...lag }) => (erasing.has(key) ? [] : lag)),
    marks: (sessionIds) =>
      new Map(
        sessionIds.flatMap((id) => {
          const row = selectMark.get(id)
          return row ? [[id, { seq: row.seq, state: row.state, isBehind: row.seq < row.headSeq }]] : []
        }),
      ),
    update: (updates) => unsynced(() => updateAll(updates)),
    candidates: (query, needles): SessionSummary[] =>
      sessions.list(query, {
        keys: `SELECT rowid >> ${SESSION_SHIFT} FROM passage_terms WHERE passage_terms MATCH @expression`,
        expression: expressionOf(needles),
      }),
    latest(scopes, needles) {
      const found = new Map<string, FoundPassage>()
      // Most passages fail at the longest needle, which spares them the slower test of all.
      const [needle] = needles.toSorted((a, b) => b.length - a.length)
      const search = { needle, needles: JSON.stringify(needles), expression: expressionOf(needles) }
      for (const { sessionId, audiences } of scopes) {
        const session = selectSession.get(sessionId)
        if (!session) continue
        const wanted = { ...search, audiences: audiences ? JSON.stringify(audiences) : null }
        const firstRecent = Math.max(0, session.seq - RECENT_EVENTS)
        const passage =
          selectRecent.get({ ...wanted, ...idsBetween(session.key, firstRecent, NUMBER_COUNT) }) ??
          (firstRecent > 0 && selectOlder.get({ ...wanted, ...idsBetween(session.key, 0, firstRecent) }))
        if (passage) found.set(sessionId, passage)
      }
      return found
    },
    eraseSome(sessionId) {
      const key = selectSession.get(sessionId)?.key
      if (key === undefined) return true
      erasing.delete(key)
      const isDone = unsynced(() => eraseSome(key))
      if (!isDone) erasing.add(key)
      return isDone
    },
  }
}
