import { copyFileSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import type { Store } from '../../src/index.ts'
import { copyStore } from '../../src/stores/copy.ts'
import { FORMAT_VERSION as POSTGRES_VERSION } from '../../src/stores/postgres/format.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { FORMAT_VERSION as SQLITE_VERSION } from '../../src/stores/sqlite/format.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { newDatabase } from '../support/database.ts'
import { query } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { tempDir, testRuntime } from '../support/runtime.ts'
import { agentOn, contentsOf } from './sessions.ts'

const versionsUpTo = (latest: number) => Array.from({ length: latest }, (_, index) => index + 1)

async function expectWholeAndAlive(store: Store, fixture: string) {
  await store.open()
  expect(await contentsOf(store)).toMatchObject(JSON.parse(readFileSync(`${fixture}.contents`, 'utf8')))
  await store.close()

  const clock = virtualClock('2030-01-02T09:00:00Z')
  const { runtime } = await testRuntime({ agent: agentOn(clock), store, clock })
  const concluded = await runtime.view('concluded')
  expect(concluded).toMatchObject({
    title: 'Été \0 🧪',
    status: 'concluded',
    verdict: { outcome: 'fixed' },
    actions: [{ state: 'done' }],
  })
  expect(concluded.turns).toHaveLength(26)
  expect((await runtime.list({ search: '24 ECHO' })).sessions).toMatchObject([
    { id: 'concluded', match: { kind: 'reply', turn: 25, text: 'echo:hello 24' } },
  ])
  expect(await runtime.send('concluded', { id: 'm3', text: 'hello 3' })).toEqual({
    id: 'm3',
    number: 4,
    duplicate: true,
  })
  expect(await runtime.view('failed')).toMatchObject({ needsYou: true, turns: [{ cause: 'unreachable' }] })

  await runtime.send('approval', { text: `approve ${(await runtime.view('approval')).actions[0]?.code}` })
  await runtime.send('question', { text: 'B' })
  const [held] = (await runtime.view('stopped')).messages
  expect(Buffer.from(await runtime.readAttachment('stopped', held.id, held.attachments[0])).toString()).toBe('x')
  await runtime.release('stopped', held.id)
  const endings = {
    approval: 'echo:',
    question: 'echo:Production',
    stopped: 'echo:held',
    batching: 'echo:waiting',
    streaming: 'echo:stream',
    window: 'echo:',
  }
  for (const [id, text] of Object.entries(endings)) {
    const latestTurn = async () => {
      await clock.advance('200ms')
      return (await runtime.view(id)).turns.at(-1)
    }
    await expect.poll(latestTurn).toMatchObject({ state: 'done', text })
  }
  expect((await runtime.view('window')).notices.filter(({ kind }) => kind === 'undo').length).toBeGreaterThan(1)
}

test.each(versionsUpTo(SQLITE_VERSION))(
  'a SQLite store of format %i opens whole, and its work goes on',
  async (version) => {
    const fixture = join(import.meta.dirname, `sqlite-${version}.db`)
    const path = join(tempDir(), 'copy.db')
    copyFileSync(fixture, path)
    await expectWholeAndAlive(sqliteStore(path), fixture)
  },
)

describe.skipIf(!programs.initdb)('a PostgreSQL store', () => {
  test.each(versionsUpTo(POSTGRES_VERSION))('of format %i opens whole, and its work goes on', async (version) => {
    const fixture = join(import.meta.dirname, `postgres-${version}.sql`)
    const url = await newDatabase()
    await query(url, readFileSync(fixture, 'utf8'))
    await expectWholeAndAlive(postgresStore(url), fixture)
  })

  test.each(versionsUpTo(SQLITE_VERSION))('takes in a SQLite store of format %i whole', async (version) => {
    const fixture = join(import.meta.dirname, `sqlite-${version}.db`)
    const path = join(tempDir(), 'copy.db')
    copyFileSync(fixture, path)
    const [from, to] = [sqliteStore(path), postgresStore(await newDatabase())]
    await Promise.all([from.open(), to.open()])
    await copyStore(from, to)
    await Promise.all([from.close(), to.close()])
    await expectWholeAndAlive(to, fixture)
  })
})
