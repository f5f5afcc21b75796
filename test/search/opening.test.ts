import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { expect, test } from 'vitest'
import type { Store } from '../../src/index.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { emptyView, reduceView } from '../../src/view/reduce.ts'
import { newDatabase } from '../support/database.ts'
import { query } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { deskOn, PAT } from './desk.ts'

const FORMATS = join(import.meta.dirname, '../formats')

test.each([
  ['send a secret, withdraw a', null],
  ['send a secret, withdraw a, send b hello', 'hello'],
  ['send a secret, send b hello, withdraw a', 'hello'],
  ['send a secret, edit a hello, send b later', 'hello'],
  ['send a hello, send b secret, edit b other, withdraw b', 'hello'],
  ['say a hello, send b hello, edit b other', 'hello'],
  ['send a secret, say b stop, say c hello, say d later, withdraw a', 'hello'],
  ['send a secret, say b stop, say c later, edit a hello', 'hello'],
  ['attach a, send b later, edit a hello', 'hello'],
])('after "%s" the opening is %s, in every view and list', async (moves, opening) => {
  const { runtime, store, rest, found } = await deskOn(memoryStore())
  for (const [move, id = '', text = ''] of moves.split(', ').map((each) => each.split(' '))) {
    const attachments = move === 'attach' ? [{ url: 'data:,x', mediaType: 'text/plain' }] : []
    if (move === 'withdraw') await runtime.withdraw('s', id, PAT)
    else if (move === 'edit') await runtime.edit('s', id, { text }, PAT)
    else await runtime.send('s', { id, text, attachments, now: move === 'say' }, PAT)
    if (move === 'say') await rest('s')
  }
  const shown = [
    reduceView(emptyView('s'), await store.read('s', 0, 999)),
    await runtime.view('s'),
    (await runtime.list()).sessions[0],
    (await runtime.list({}, PAT)).sessions[0],
  ]
  expect(shown.map((each) => each?.opening)).toEqual([opening, opening, opening, opening])
  expect(await found('secret')).toEqual([])
})

/** In the fixtures of format 1, the first messages of these sessions have yet to be delivered. */
async function amendments(fixture: string) {
  const { summaries, logs } = JSON.parse(readFileSync(join(FORMATS, `${fixture}.contents`), 'utf8'))
  return Object.entries({
    stopped: { type: 'message_withdrawn' },
    batching: { type: 'message_edited', text: 'anew' },
  }).map(([sessionId, change]) => {
    const log = logs[summaries.findIndex(({ id }: { id: string }) => id === sessionId)]
    const { id, at } = log.find(({ type }: { type: string }) => type === 'message_received')
    const seq = log.length + 1
    return { sessionId, seq, row: JSON.stringify([{ seq, at, ...change, id, by: 'operator' }]) }
  })
}

const appending = (prefix: string, { sessionId, seq, row }: Awaited<ReturnType<typeof amendments>>[number]) => `
  INSERT INTO ${prefix}appends SELECT key, ${seq}, '${row}' FROM ${prefix}sessions WHERE id = '${sessionId}';
  UPDATE ${prefix}sessions SET seq = ${seq} WHERE id = '${sessionId}';`

async function expectCorrected(store: Store) {
  await store.open()
  const openings = Object.fromEntries((await store.list({ limit: 99 })).map(({ id, opening }) => [id, opening]))
  const found = [await store.list({ search: 'held', limit: 9 }), await store.list({ search: 'waiting', limit: 9 })]
  await store.close()
  expect(openings).toMatchObject({ stopped: null, batching: 'anew', question: 'ask' })
  expect(found).toEqual([[], []])
}

test('an upgrade corrects the openings that SQLite has stored', async () => {
  const path = join(tempDir(), 'old.db')
  copyFileSync(join(FORMATS, 'sqlite-1.db'), path)
  const db = new Sqlite(path)
  for (const amendment of await amendments('sqlite-1.db')) db.exec(appending('', amendment))
  db.close()
  await expectCorrected(sqliteStore(path))
})

test.skipIf(!programs.initdb)('an upgrade corrects the openings that PostgreSQL has stored', async () => {
  const url = await newDatabase()
  await query(url, readFileSync(join(FORMATS, 'postgres-1.sql'), 'utf8'))
  for (const amendment of await amendments('postgres-1.sql')) await query(url, appending('turnwise_', amendment))
  await expectCorrected(postgresStore(url))
})
