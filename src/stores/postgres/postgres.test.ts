import { describe, expect, onTestFinished, test } from 'vitest'
import { newDatabase } from '../../../test/support/database.ts'
import { query } from '../../../test/support/postgres.ts'
import { programs } from '../../../test/support/programs.ts'
import { describeStore } from '../../testing/index.ts'
import type { Append } from '../store.ts'
import { postgresStore } from './index.ts'

const AT = '2030-01-01T09:00:00.000Z'

function append(seq: number, rest: Partial<Append> = {}) {
  const summary = {
    id: 's',
    status: 'working',
    needsYou: false,
    metadata: {},
    createdAt: AT,
    updatedAt: AT,
  } as Append['summary']
  return [
    { sessionId: 's', events: [{ seq, at: AT, type: 'stop_lifted', by: 'ann' } as const], summary, wakeMs: 0, ...rest },
  ]
}

async function node(url: string) {
  const store = postgresStore(url)
  await store.open()
  onTestFinished(() => store.close())
  await store.cluster?.join(600_000)
  return { store, cluster: store.cluster as NonNullable<typeof store.cluster> }
}

test('a missing address is refused', () => {
  expect(() => postgresStore('')).toThrow(/needs an address/)
})

describe.skipIf(!programs.initdb)('in PostgreSQL', () => {
  describeStore(test, async () => postgresStore(await newDatabase()))

  test('servers that start together migrate once', async () => {
    const url = await newDatabase()
    await Promise.all([1, 2, 3, 4, 5].map(() => node(url)))
    expect(await query(url, 'SELECT version FROM turnwise_format')).toEqual([1, 2, 3].map((version) => ({ version })))
  })

  test('a database from a newer release is refused', async () => {
    const url = await newDatabase()
    await node(url)
    await query(url, 'INSERT INTO turnwise_format VALUES (99)')
    await expect(postgresStore(url).open()).rejects.toThrow(/newer Turnwise \(format 99/)
  })

  test('a database that cannot be opened is named, without its password', async () => {
    const url = (await newDatabase()).replace('turnwise@', 'turnwise:hunter2@')
    const error = await postgresStore(`${url}_missing`)
      .open()
      .catch((each) => each)
    expect(error.message).toMatch(
      /^Cannot open the database postgres:\/\/127\.0\.0\.1:\d+\/test_\d+_missing: .*does not exist/,
    )
  })

  test('a read that the database fails is a failure of the store, to be tried again', async () => {
    const url = await newDatabase()
    const { store } = await node(url)
    await query(url, 'ALTER TABLE turnwise_sessions RENAME TO gone')
    for (const read of [() => store.list({ limit: 1 }), () => store.load('s'), () => store.erase('s')])
      await expect(read()).rejects.toMatchObject({ code: 'store_failed' })
  })

  test("only a guest can append to another's session, and it stays that one's", async () => {
    const url = await newDatabase()
    const [a, b] = [await node(url), await node(url)]
    await a.store.append(append(1))
    expect(await b.store.append(append(2))).toEqual(['conflict'])
    expect(await b.store.append(append(2, { guest: true }))).toEqual(['committed'])
    expect(await b.cluster.adopt(Date.now(), 10)).toEqual([])
    expect(await a.cluster.heads(['s'])).toEqual([{ sessionId: 's', seq: 2, createdAt: AT, owner: 'me' }])

    await a.store.append(append(3, { wakeMs: null }))
    expect(await b.store.append(append(4, { guest: true }))).toEqual(['conflict'])
    expect(await b.store.append(append(4))).toEqual(['committed'])
    expect((await a.cluster.heads(['s']))[0]?.owner).toBe('other')
  })

  test('a former owner cannot write, renew or keep a duty', async () => {
    const url = await newDatabase()
    const [a, b] = [await node(url), await node(url)]
    await a.store.append(append(1))
    expect([await a.cluster.claimDuties(['poll']), await b.cluster.claimDuties(['poll'])]).toEqual([['poll'], []])
    await a.cluster.renew(0)
    await expect(a.store.append(append(2))).rejects.toThrow(/lease has lapsed/)
    expect(await a.cluster.renew(600_000)).toBe(false)
    expect(await b.cluster.adopt(Date.now(), 10)).toMatchObject([{ sessionId: 's', owner: 'me' }])
    expect(await b.cluster.claimDuties(['poll'])).toEqual(['poll'])
    await a.cluster.join(600_000)
    expect([await a.store.append(append(2)), await a.cluster.claimDuties(['poll'])]).toEqual([['conflict'], []])
  })

  test('news of a large commit reaches the others whole', async () => {
    const url = await newDatabase()
    const [a, b] = [await node(url), await node(url)]
    const heard = new Set<string>()
    b.cluster.subscribe(({ appended = [] }) => appended.map(([id]) => heard.add(id)))
    const listening = "datname = current_database() AND query LIKE 'LISTEN%' AND state = 'idle'"
    await expect.poll(() => query(url, `SELECT 1 FROM pg_stat_activity WHERE ${listening}`)).toHaveLength(1)
    const ids = Array.from({ length: 60 }, (_, index) => `${index}${'"語'.repeat(95)}`)
    await a.store.append(ids.flatMap((sessionId) => append(1, { sessionId })))
    await expect.poll(() => [...heard]).toEqual(ids)
  })
})
