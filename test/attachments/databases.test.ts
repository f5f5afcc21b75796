import { execFile } from 'node:child_process'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { promisify } from 'node:util'
import Sqlite from 'better-sqlite3'
import { describe, expect, onTestFinished, test } from 'vitest'
import { createRuntime, defineAgent, type Message, type Runtime, type Store } from '../../src/index.ts'
import { copyStore } from '../../src/stores/copy.ts'
import { backUp } from '../../src/stores/sqlite/backup.ts'
import { query } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { tempDir } from '../support/runtime.ts'
import { spawnServer } from '../support/server.ts'
import { kinds, listener, photo, postgres, sha256, sqlite } from './support.ts'

const cat = photo('cat.jpg', 100_000)
const dog = photo('dog.jpg', 100_000)

async function runtimeOn(store: Store, agent = listener().agent) {
  const runtime = await createRuntime({ agent, store })
  onTestFinished(() => runtime.close())
  return runtime
}

/** The hash of what each attachment of the session's view gives. */
async function hashesIn(runtime: Runtime, sessionId = 's') {
  const hashes: string[] = []
  for (const { id, attachments } of (await runtime.view(sessionId)).messages)
    for (const attachment of attachments) hashes.push(sha256(await runtime.readAttachment(sessionId, id, attachment)))
  return hashes
}

/** Runs SQL in either kind of database. `$` stands for the prefix of PostgreSQL's tables. */
async function sql(place: string, text: string) {
  if (place.startsWith('postgres:'))
    return query(
      place,
      text.replaceAll('$', () => 'turnwise_'),
    )
  const db = new Sqlite(place)
  try {
    const statement = db.prepare(text.replaceAll('$', ''))
    return statement.reader ? statement.all() : [statement.run()]
  } finally {
    db.close()
  }
}

describe.each(kinds)('in $name', (kind) => {
  test('content is kept once for a session, and erased with it', async () => {
    const place = await kind.create()
    const runtime = await runtimeOn(kind.storeAt(place))
    await Promise.all(
      ['s', 's', 'other'].map((id) => runtime.send(id, { attachments: [cat.attachment, cat.attachment] })),
    )
    await runtime.send('s', { attachments: [dog.attachment, cat.attachment] })
    expect(await sql(place, 'SELECT hash FROM $contents')).toHaveLength(3)
    await runtime.delete('s')
    expect(await sql(place, 'SELECT hash FROM $contents')).toEqual([{ hash: cat.hash }])
    expect(await hashesIn(runtime, 'other')).toEqual([cat.hash, cat.hash])
  })

  test('a commit that fails at its content keeps nothing', async () => {
    const place = await kind.create()
    const runtime = await runtimeOn(kind.storeAt(place))
    await runtime.create({ id: 's' })
    await sql(place, 'ALTER TABLE $contents RENAME TO elsewhere')
    await expect(runtime.send('s', { attachments: [cat.attachment] })).rejects.toMatchObject({ code: 'store_failed' })
    await sql(place, 'ALTER TABLE elsewhere RENAME TO $contents')
    expect(await sql(place, 'SELECT id FROM $message_ids')).toEqual([])
  })

  test('after kill -9 amid uploads, every receipt has its content, and every content its message', async () => {
    const place = await kind.create()
    const server = await spawnServer({ args: ['--store', place], config: { batch: { window: '1h', maxWait: '1h' } } })
    const acknowledged: string[] = []
    async function upload(lane: number) {
      for (let n = 0; n < 20; n++) {
        const { attachment, hash } = photo(`${lane}-${n}`, 500_000)
        const { status } = await server.request('POST', '/sessions/s/messages', { attachments: [attachment] })
        if (status === 200 && acknowledged.push(hash) === 10) await server.kill()
      }
    }
    await Promise.allSettled([1, 2, 3, 4].map(upload))
    const hashes = await hashesIn(await runtimeOn(kind.storeAt(place)))
    expect(acknowledged.length).toBeGreaterThanOrEqual(10)
    expect(hashes).toEqual(expect.arrayContaining(acknowledged))
    expect(await sql(place, 'SELECT hash FROM $contents')).toHaveLength(hashes.length)
  })

  describe('a store of format 1', () => {
    const AT = '2030-01-01T09:00:00.000Z'

    /** The released fixture, with more messages in its session `batching`, as that release would have logged them. */
    async function formatOne(messages: Iterable<Message['attachments']>) {
      const place = await kind.create()
      if (kind === sqlite) copyFileSync(join(import.meta.dirname, '../formats/sqlite-1.db'), place)
      else await query(place, readFileSync(join(import.meta.dirname, '../formats/postgres-1.sql'), 'utf8'))
      const [{ key, seq: lastSeq }] = await sql(place, "SELECT key, seq FROM $sessions WHERE id = 'batching'")
      let seq = lastSeq
      for (const attachments of messages) {
        const number = ++seq - lastSeq + 1
        const message = { id: `m${number}`, number, author: 'operator', text: 'nul \0 "attachments":[{', attachments }
        const event = { seq, at: AT, type: 'message_received', ...message, role: 'operator', batchId: 'b1', dueAt: AT }
        await sql(place, `INSERT INTO $appends VALUES (${key}, ${seq}, '${JSON.stringify([event])}')`)
        await sql(place, `INSERT INTO $message_ids VALUES (${key}, '${message.id}', ${seq})`)
      }
      await sql(place, `UPDATE $sessions SET seq = ${seq} WHERE key = ${key}`)
      return { place, key, seq }
    }

    test('has its content moved out of events and snapshots, and loses nothing', async () => {
      const others = [
        { url: 'https://example.com/a.png', mediaType: 'image/png' },
        { url: 'data:;base64,not*base64', mediaType: 'image/png' },
        { url: `attachment:${dog.hash}`, mediaType: 'image/png' },
      ]
      const { place, key, seq } = await formatOne([[cat.attachment, cat.attachment], others])
      const message = { id: 'm4', number: 4, author: 'operator', text: '', attachments: [dog.attachment], at: AT }
      const released = {
        seq: seq + 1,
        at: AT,
        type: 'message_released',
        message,
        role: 'operator',
        batchId: 'b1',
        by: 'x',
      }
      await sql(place, `INSERT INTO $appends VALUES (${key}, ${seq + 1}, '${JSON.stringify([released])}')`)
      await sql(place, `UPDATE $sessions SET seq = ${seq + 1} WHERE key = ${key}`)
      await sql(
        place,
        `INSERT INTO $snapshots VALUES (${key}, '${JSON.stringify({ state: { held: [{ message }] } })}')`,
      )

      const { agent, heard } = listener()
      const runtime = await runtimeOn(kind.storeAt(place), agent)
      expect(await sql(place, "SELECT session FROM $appends WHERE events LIKE '%image/jpeg;base64%'")).toEqual([])
      const snapshots = await sql(place, 'SELECT id FROM $snapshots JOIN $sessions ON key = session')
      expect(snapshots).toEqual([{ id: 'concluded' }])
      const again = { id: 'm2', text: 'nul \0 "attachments":[{', attachments: [cat.attachment, cat.attachment] }
      expect(await runtime.send('batching', again)).toMatchObject({ duplicate: true })
      await runtime.send('batching', { text: 'go', now: true })
      await runtime.settled('batching')
      const attachments = heard.filter(({ id }) => /^m\d$/.test(id)).map((each) => each.attachments)
      expect(attachments).toMatchObject([again.attachments, others, [dog.attachment]])
    })

    test('is migrated in less memory than its photos take', async () => {
      const photos = Array.from({ length: 40 })
        .keys()
        .map((n) => [photo(`${n}`, 3_000_000).attachment])
      const { place } = await formatOne(photos)
      const module = join(import.meta.dirname, `../../src/stores/${kind === sqlite ? 'sqlite' : 'postgres'}/index.ts`)
      const script = `const store = Object.values(await import(process.argv[1]))[0](process.argv[2])
        await store.open(); await store.close()`
      await promisify(execFile)(process.execPath, ['--max-old-space-size=64', '-e', script, module, place])
      expect(await sql(place, 'SELECT hash FROM $contents WHERE length(data) = 3000000')).toHaveLength(40)
    })

    test('opens with a damaged row, which stays as it was', async () => {
      const { place, key, seq } = await formatOne([[cat.attachment]])
      const damaged = '"attachments":[{ damaged'
      await sql(place, `INSERT INTO $appends VALUES (${key}, ${seq + 1}, '${damaged}')`)
      const store = kind.storeAt(place)
      await store.open()
      await store.close()
      expect(await sql(place, 'SELECT hash FROM $contents')).toContainEqual({ hash: cat.hash })
      expect(await sql(place, 'SELECT events FROM $appends')).toContainEqual({ events: damaged })
    })

    test('stays as it was if the migration fails halfway', async () => {
      const { place } = await formatOne([[cat.attachment]])
      await sql(place, 'ALTER TABLE $sessions ADD COLUMN assignee_id text')
      const before = await sql(place, 'SELECT * FROM $appends ORDER BY session, last_seq')
      await expect(kind.storeAt(place).open()).rejects.toMatchObject({ code: 'store_failed' })
      expect(await sql(place, 'SELECT * FROM $appends ORDER BY session, last_seq')).toEqual(before)
    })
  })

  test('a copy from SQLite has every content, in appends of bounded size, also when it was cut off', async () => {
    const [from, to] = [sqlite.storeAt(await sqlite.create()), kind.storeAt(await kind.create())]
    const photos = [1, 2, 3, 4, 5].map((n) => photo(`${n}`, 9_000_000))
    const source = await runtimeOn(from)
    for (const { attachment } of photos) await source.send('s', { attachments: [attachment] })
    await source.stop('s')
    await to.open()
    const counts: number[] = []
    const append: Store['append'] = (appends) =>
      counts.push(appends[0].contents?.length ?? 0) === 2 ? Promise.reject(new Error('cut off')) : to.append(appends)
    await expect(copyStore(from, { ...to, append })).rejects.toThrow('cut off')
    await copyStore(from, { ...to, append })
    await to.close()
    expect(counts).toEqual([2, 2, 2, 1])
    expect(await hashesIn(await runtimeOn(to))).toEqual(photos.map(({ hash }) => hash))
  })
})

test('a backup of SQLite has the content, and the erased store has no trace of it', async () => {
  const place = await sqlite.create()
  const runtime = await runtimeOn(sqlite.storeAt(place))
  await runtime.send('s', { attachments: [cat.attachment] })
  const copy = join(tempDir(), 'copy.db')
  await backUp(place, copy)
  const filesWithCat = () =>
    readdirSync(dirname(place)).filter((name) =>
      readFileSync(join(dirname(place), name)).includes(cat.data.subarray(50_000, 50_032)),
    )
  expect(filesWithCat()).not.toEqual([])
  await runtime.delete('s')
  expect(filesWithCat()).toEqual([])
  expect(await hashesIn(await runtimeOn(sqlite.storeAt(copy)))).toEqual([cat.hash])
})

test.skipIf(!programs.initdb)("photos sent through other servers reach the step of the session's owner", async () => {
  const place = await postgres.create()
  const taken: Message[] = []
  const begun = Promise.withResolvers<void>()
  const agent = defineAgent({
    name: 'waiting',
    whileBusy: 'extend',
    step(step) {
      step.onInput(() => taken.push(...step.takeInput()))
      return new Promise(() => begun.resolve())
    },
  })
  const [owner, ...guests] = await Promise.all([1, 2, 3].map(() => runtimeOn(postgres.storeAt(place), agent)))
  await owner.send('s', { text: 'begin', now: true })
  await begun.promise
  // At the same moment, so that appends conflict and are decided again.
  const photos = [1, 2, 3, 4, 5, 6].map((n) => photo(`${n}`))
  await Promise.all(
    photos.map(({ attachment }, n) => guests[n % 2].send('s', { attachments: [attachment], now: true })),
  )
  const urls = photos.map(({ attachment }) => attachment.url).sort()
  await expect.poll(() => taken.map(({ attachments }) => attachments[0].url).sort()).toEqual(urls)
  expect((await hashesIn(guests[0])).sort()).toEqual(photos.map(({ hash }) => hash).sort())
})
