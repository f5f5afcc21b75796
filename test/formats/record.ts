// Writes the fixtures of the current stored formats. Run it once, when a format gets a new version; old fixtures never change.
import { execFileSync } from 'node:child_process'
import { existsSync, rmSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { createRuntime, type Store } from '../../src/index.ts'
import { FORMAT_VERSION as POSTGRES_VERSION } from '../../src/stores/postgres/format.ts'
import { postgresStore } from '../../src/stores/postgres/index.ts'
import { FORMAT_VERSION as SQLITE_VERSION } from '../../src/stores/sqlite/format.ts'
import { sqliteStore } from '../../src/stores/sqlite/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { startPostgres } from '../support/postgres.ts'
import { agentOn, contentsOf } from './sessions.ts'

async function fill(store: Store, fixture: string) {
  const clock = virtualClock()
  const runtime = await createRuntime({ agent: agentOn(clock), store, clock })
  async function say(sessionId: string, text: string, rest: object = { now: true }) {
    await runtime.send(sessionId, { text, ...rest })
    while ((await runtime.view(sessionId)).turns.at(-1)?.steps.at(-1)?.state === 'live' && text !== 'stream')
      await clock.settle()
  }

  await runtime.create({ id: 'concluded', title: 'Été \0 🧪', goal: 'Prove the fix' })
  // Enough turns for a snapshot.
  for (let turn = 0; turn < 25; turn++) await say('concluded', `hello ${turn}`, { now: true, id: `m${turn}` })
  await say('concluded', 'undo')
  await say('concluded', 'yes')
  await runtime.settled('concluded')
  await runtime.conclude('concluded', { outcome: 'still_open' })
  await runtime.reopen('concluded')
  await runtime.conclude('concluded', { outcome: 'fixed', rationale: 'It passes.' })
  await say('approval', 'approve')
  await say('question', 'ask')
  await say('failed', 'fail')
  await say('stopped', 'held', { attachments: [{ url: 'data:,x', mediaType: 'text/plain', name: 'x.txt' }] })
  await say('stopped', 'stop')
  await say('window', 'undo')
  await say('batching', 'waiting', {})
  await say('streaming', 'stream')
  await store.putRecords([{ space: 'fixture', key: 'k', sessionId: 'question', value: { kept: true } }])
  // A search fills the index.
  await runtime.list({ search: 'hello' })
  await runtime.close()

  await store.open()
  writeFileSync(`${fixture}.contents`, `${JSON.stringify(await contentsOf(store))}\n`)
  await store.close()
}

const sqliteFixture = join(import.meta.dirname, `sqlite-${SQLITE_VERSION}.db`)
if (!existsSync(sqliteFixture)) {
  await fill(sqliteStore(sqliteFixture), sqliteFixture)
  rmSync(`${sqliteFixture}.lock`)
}

const postgresFixture = join(import.meta.dirname, `postgres-${POSTGRES_VERSION}.sql`)
if (!existsSync(postgresFixture)) {
  const postgres = await startPostgres()
  try {
    const url = await postgres.newDatabase()
    await fill(postgresStore(url), postgresFixture)
    const dump = execFileSync('pg_dump', ['--inserts', '--no-owner', url], { encoding: 'utf8' })
    // Without psql's own commands and settings, any client can load it into any version.
    writeFileSync(postgresFixture, dump.replace(/^(?:\\|--|SET ).*\n/gm, '').replace(/\n{2,}/g, '\n'))
  } finally {
    await postgres.stop()
  }
}
