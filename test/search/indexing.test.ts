import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { sessionTable } from '../../src/cli/remote/sessions.ts'
import { createStyle } from '../../src/cli/terminal/style.ts'
import { OPERATOR } from '../../src/core/people/people.ts'
import type { Store } from '../../src/index.ts'
import { changesBy } from '../../src/search/passages.ts'
import { createServer } from '../../src/server/index.ts'
import type { Mark, Passage, SearchIndex } from '../../src/stores/search-index.ts'
import { termsWanted } from '../../src/stores/search-terms.ts'
import { backUp } from '../../src/stores/sqlite/backup.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { tempDir } from '../support/runtime.ts'
import { deskOn, PAT } from './desk.ts'

const indexOf = (store: Store) => store.searchIndex as SearchIndex

test('the index catches up by itself, soon after a commit', async () => {
  const { store, clock, say } = await deskOn(memoryStore())
  await clock.advance('1h')
  await say('s', 'hello')
  expect(await indexOf(store).behind(9)).toHaveLength(1)
  await clock.advance('1s')
  expect(await indexOf(store).behind(9)).toEqual([])
})

test('while turns are many, the indexer rests far longer than it works', async () => {
  const { store, clock, say } = await deskOn(memoryStore())
  const index = indexOf(store)
  const { update } = index
  index.update = (updates) => clock.sleep(10).then(() => update(updates))
  await Promise.all(Array.from({ length: 200 }, (_, number) => say(`s${number}`, 'hello')))
  await clock.advance('1500ms')
  expect((await index.behind(999)).length).toBeGreaterThan(150)
  await clock.advance('300ms')
  expect(await index.behind(999)).toEqual([])
})

test('a log gives the same passages wherever the indexer breaks off, and leaves a small mark', async () => {
  const { runtime, store, say, rest } = await deskOn(memoryStore())
  for (const text of ['ask', 'tell', 'fail']) await say('s', text, PAT)
  await runtime.retry('s')
  await rest('s')
  await runtime.send('s', { text: 'aside', internal: true })
  for (const id of ['held', 'edited', 'withdrawn']) await runtime.send('s', { id, text: id })
  await runtime.edit('s', 'edited', { text: 'anew' })
  await runtime.withdraw('s', 'withdrawn')
  await say('s', 'stop')
  await say('s', 'ask', PAT)
  for (const text of ['B', 'tell']) await say('s', text, PAT)
  await runtime.release('s', 'held')
  await rest('s')
  await runtime.withdraw('s', 'edited')
  const events = await store.read('s', 0, 999)
  function indexedBy(count: number) {
    let [passages, mark]: [Passage[], Mark?] = [[]]
    for (let at = 0; at < events.length; at += count) {
      const { removed, added, moved, mark: next } = changesBy('s', mark, events.slice(at, at + count))
      passages = [...passages.filter(({ number }) => !removed.includes(number)), ...added].map((passage) => ({
        ...passage,
        ...moved.find(({ number }) => number === passage.number),
      }))
      mark = next
    }
    expect(mark?.state.length).toBeLessThan(1500)
    return passages.sort((a, b) => a.number - b.number)
  }
  const whole = indexedBy(events.length)
  expect(whole.length).toBeGreaterThan(10)
  for (const count of [1, 2, 3, 7]) expect(indexedBy(count)).toEqual(whole)
  for (const { turn, content } of whole) {
    const { messages, questions, turns } = await runtime.view('s', {
      turns: 1,
      before: turn === null ? undefined : turn + 1,
    })
    const ids = [...messages, ...questions, ...turns.flatMap(({ steps }) => steps)].map(({ id }) => id)
    expect(ids, content).toContain(JSON.parse(content).id)
  }
})

test('a search that cannot catch up says so, and shows nothing that may have been withdrawn', async () => {
  const store = memoryStore()
  const { runtime, say, found } = await deskOn(store)
  for (const id of ['resting', 'changed']) await say(id, 'hello')
  await say('resting', 'hunter1')
  await runtime.send('changed', { id: 'm', text: 'hunter2' })
  expect(await found('hunter')).toHaveLength(2)
  await runtime.withdraw('changed', 'm')
  indexOf(store).update = () => Promise.reject(new Error('the disk is full'))
  expect(await runtime.list({ search: 'hunter' })).toMatchObject({ sessions: [{ id: 'resting' }], indexing: true })
})

test('a damaged log holds up no other', async () => {
  const store = memoryStore()
  const { runtime, say } = await deskOn(store)
  for (const id of ['damaged', 'whole']) await say(id, 'tell')
  const { read } = store
  store.read = async (id, ...range) => (id === 'damaged' ? JSON.parse('[{') : read(id, ...range))
  const { sessions, indexing } = await runtime.list({ search: 'parcel' })
  expect([sessions.map(({ id }) => id), indexing]).toEqual([['whole'], undefined])
})

test('a store without an index matches part of the opening, and no later message', async () => {
  const { say, found } = await deskOn({ ...memoryStore(), searchIndex: undefined })
  for (const text of ['Good morning', 'tell']) await say('s', text)
  expect([await found('ORN'), await found('parcel')]).toEqual([['s'], []])
})

test('an excerpt of a long text shows the place with the most of the words', async () => {
  const { say, found } = await deskOn(memoryStore())
  await say('s', `red ${'filler '.repeat(5000)}the red old invoice ${'filler '.repeat(50)}`)
  expect((await found('invoice red'))[0]).toMatch(/^s …(filler )+the \[red\] old \[invoice\]( filler)+…$/)
})

test("erasing a session leaves neither its words nor their terms in SQLite's files", async () => {
  const dir = tempDir()
  const { runtime, say, found } = await deskOn(sqliteStore(join(dir, 'chat.db')))
  await say('kept', 'tell')
  for (let turn = 0; turn < 5; turn++)
    await say('gone', Array.from({ length: 200 }, (_, index) => `hunter${turn}x${index}`).join(' '))
  await runtime.send('gone', { id: 'm', text: 'hunter5' })
  expect(await found('hunter5')).toHaveLength(1)
  await runtime.withdraw('gone', 'm')
  expect(await found('hunter4x199')).toHaveLength(1)
  // The index leaves out what a term shares with the one before it.
  const ends = Array.from({ length: 200 }, (_, index) =>
    termsWanted([` hunter4x${index}`])
      .join()
      .slice(-4),
  )
  function traces() {
    const bytes = Buffer.concat(readdirSync(dir).map((name) => readFileSync(join(dir, name))))
    return { word: bytes.includes('hunter'), terms: ends.filter((end) => bytes.includes(end)).length }
  }
  expect(traces().terms).toBeGreaterThan(20)
  await runtime.delete('gone')
  expect(traces()).toEqual({ word: false, terms: 0 })
  expect(await found('parcel')).toHaveLength(1)
})

test('a backup, and the files as a crash leaves them, go on from the marks', async () => {
  const dir = tempDir()
  const { runtime, say, found } = await deskOn(sqliteStore(join(dir, 'chat.db')))
  await say('s', 'tell')
  await runtime.send('s', { id: 'm', text: 'hunter2' })
  await found('hunter2')
  await runtime.edit('s', 'm', { text: 'zebra' })
  await backUp(join(dir, 'chat.db'), join(dir, 'backup.db'))
  for (const ending of ['', '-wal']) copyFileSync(join(dir, `chat.db${ending}`), join(dir, `crashed.db${ending}`))
  for (const name of ['backup.db', 'crashed.db']) {
    const { found } = await deskOn(sqliteStore(join(dir, name)))
    const hits = [await found('parcel'), await found('zebra'), await found('hunter2')]
    expect(hits).toEqual([['s Your [parcel] left today.'], ['s [zebra]'], []])
  }
})

test("a session's token searches that session, as its participant", async () => {
  const { runtime, say } = await deskOn(memoryStore())
  for (const id of ['s', 'other']) await say(id, 'tell')
  await runtime.send('s', { text: 'parcel is fraud', internal: true })
  const server = createServer({ runtime, token: 'the-first-operators-token' })
  const { token } = await runtime.createToken('s', { name: 'Pat' })
  async function search(text: string) {
    const headers = { authorization: `Bearer ${token}` }
    return (await server.fetch(new Request(`http://localhost/v1/sessions?search=${text}`, { headers }))).json()
  }
  expect(await search('parcel')).toMatchObject({ sessions: [{ id: 's', match: { kind: 'reply', ranges: [[5, 11]] } }] })
  expect(await search('fraud')).toEqual({ sessions: [], next: null })
})

test('the command line shows the passage under its session, as harmless text', async () => {
  const { runtime, say } = await deskOn(memoryStore())
  for (const text of ['hello', 'the\ninvoice \x1b[2J']) await say('s', text)
  const { sessions } = await runtime.list({ search: 'inv' })
  expect(sessionTable(sessions, OPERATOR, 0, createStyle(false))[2]).toBe('  turn 2, operator: the invoice ␛[2J')
})
