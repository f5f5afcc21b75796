import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { createClient } from '../../src/client/index.ts'
import { query, startPostgres } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'
import { BIN, cleanEnv, TOKEN } from '../support/server.ts'
import { expectPromisesKept, startLoad } from './load.ts'
import { fleet, say, untilStatus, viewOf } from './support.ts'

describe.skipIf(!programs.initdb)('several servers on one PostgreSQL', { timeout: 300_000 }, () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => {
    postgres = await startPostgres({ isDurable: false })
  })
  afterAll(() => postgres.stop())

  async function pair() {
    const url = await postgres.newDatabase()
    const servers = fleet(['--store', url])
    const [a, b] = await Promise.all([servers.start(), servers.start()])
    return { url, servers, a, b }
  }

  test('any of them takes any command, and only the owner acts', async () => {
    const { servers, a, b } = await pair()
    await say(a, 'none alice 600000')
    await expect.poll(() => servers.did('effect')).toMatchObject([{ pid: a.child.pid }])
    expect((await viewOf(b)).actions).toMatchObject([{ state: 'running' }])
    await say(b, 'stop')
    expect((await viewOf(a)).status).toBe('stopped')
    await expect.poll(() => servers.did('abort')).toMatchObject([{ pid: a.child.pid }])

    await say(b, 'approve bob')
    const { actions } = await untilStatus(a, 'awaiting_command')
    const answers = await Promise.all(
      [a, b, a, b].map((server) => server.request('POST', `/sessions/s/actions/${actions[1].id}/approve`)),
    )
    expect(answers.map(({ status }) => status).sort()).toEqual([200, 409, 409, 409])
    await untilStatus(b, 'awaiting_operator')
    expect(servers.did('effect').map(({ what }) => what)).toEqual(['alice', 'bob'])

    const receipts = await Promise.all([a, b, a, b].map((server) => say(server, 'once', { id: 'same' })))
    expect(receipts.map(({ body }) => body.number)).toEqual([4, 4, 4, 4])

    await b.request('DELETE', '/sessions/s')
    expect((await a.request('GET', '/sessions/s')).status).toBe(404)
    expect((await say(a, 'afresh')).body.number).toBe(1)
  })

  test("a viewer on one server follows another's turn", async () => {
    const { a, b } = await pair()
    await a.request('POST', '/sessions', { id: 's' })
    const stream = await fetch(`${b.url}/v1/sessions/s/events`, {
      headers: { authorization: `Bearer ${TOKEN}`, accept: 'text/event-stream' },
    })
    await say(a, 'stream 20')
    let text = ''
    for await (const chunk of stream.body?.pipeThrough(new TextDecoderStream()) ?? []) {
      text += chunk
      if (text.includes('awaiting_operator')) break
    }
    const { events } = await createClient({ url: a.url, token: TOKEN }).request<{ events: unknown[] }>(
      'GET',
      '/sessions/s/events',
    )
    expect([...text.matchAll(/^data: (.*)$/gm)].map(([, json = '']) => JSON.parse(json))).toEqual(events)
  })

  test('under load, nothing is lost, doubled or ungated by a kill, a freeze, a database crash or a rolling restart', async () => {
    const { url, servers, a, b } = await pair()
    const live = [a, b]
    const load = startLoad(live)
    const leases = async () => (await query(url, 'SELECT 1 FROM turnwise_leases WHERE expires_at > now()')).length
    await load.keepGoing()

    await a.kill()
    await load.keepGoing()
    await expect.poll(leases).toBe(1)
    live[0] = await servers.start()
    await load.keepGoing()

    b.child.kill('SIGSTOP')
    await expect.poll(leases).toBe(1)
    await load.keepGoing()
    b.child.kill('SIGCONT')
    await expect.poll(leases).toBe(2)
    await load.keepGoing()

    await postgres.restart(500)
    await load.keepGoing()

    for (const [index, server] of [...live].entries()) {
      expect(await server.kill('SIGTERM')).toBe(0)
      live[index] = await servers.start()
      await load.keepGoing()
    }
    await expectPromisesKept(live[0], await load.finish(), servers)
  })

  test('a thawed server aborts the work that another has taken over', async () => {
    const { servers, a, b } = await pair()
    await say(a, 'none alice 600000')
    await expect.poll(() => servers.did('effect')).toHaveLength(1)
    a.child.kill('SIGSTOP')
    const view = await untilStatus(b, 'awaiting_operator')
    a.child.kill('SIGCONT')
    await expect.poll(() => servers.did('abort')).toMatchObject([{ pid: a.child.pid }])
    expect(view.actions).toMatchObject([{ state: 'interrupted' }])
    expect([await viewOf(a), servers.did('effect').length]).toEqual([view, 1])
  })

  test('a SQLite store moves there whole, with its open work', async () => {
    const url = await postgres.newDatabase()
    const old = await fleet([], { batch: { window: '1h', maxWait: '1h' } }).start()
    await say(old, 'approve alice', { now: true, id: 'first' })
    const before = await untilStatus(old, 'awaiting_command')
    await say(old, 'waiting', {}, 'batching')
    const migrate = () =>
      promisify(execFile)(process.execPath, [BIN, 'migrate', url], { cwd: old.dir, env: cleanEnv() })
    await expect(migrate()).rejects.toThrow(/in use by another Turnwise/)
    await old.kill()
    expect((await migrate()).stdout).toMatch(/^Moved 2 sessions and [1-9]\d* events/)
    expect((await migrate()).stdout).toMatch(/^Moved 2 sessions and 0 events/)

    const moved = await fleet(['--store', url]).start()
    expect(await viewOf(moved)).toEqual(before)
    expect((await say(moved, 'approve alice', { id: 'first' })).body.duplicate).toBe(true)
    await say(moved, 'more', { now: true }, 'batching')
    expect((await untilStatus(moved, 'awaiting_operator', 'batching')).turns[0].text).toBe('echo:waiting\nmore')
  })
})
