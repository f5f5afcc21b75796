import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { fleet, QUICK, type Server, untilStatus, viewOf } from '../faults/support.ts'
import { startPostgres } from '../support/postgres.ts'
import { programs } from '../support/programs.ts'

describe.skipIf(!programs.initdb)('while PostgreSQL is down during an undo window', { timeout: 300_000 }, () => {
  let postgres: Awaited<ReturnType<typeof startPostgres>>
  beforeAll(async () => {
    postgres = await startPostgres({ isDurable: false })
  })
  afterAll(() => postgres.stop())

  test.each([1, 2])('a stop holds for every valid token and for no other, with %i server(s)', async (count) => {
    const servers = fleet(['--store', await postgres.newDatabase()], { ...QUICK, undo: { window: '20s' } })
    const [owner, other] = await Promise.all([servers.start(), count > 1 ? servers.start() : undefined])
    const receiver: Server = other ?? owner
    const post = async (path: string, body: object, token?: string) =>
      (await owner.request('POST', path, body, token)).body
    const annika = (await post('/operators', { name: 'annika' })).token
    const gone = await post('/operators', { name: 'gone' })
    await owner.request('DELETE', `/tokens/${gone.id}`)
    const tokens: Record<string, string> = { operator: annika, revoked: gone.token }
    for (const id of ['participant', 'typed']) {
      await post('/sessions', { id })
      tokens[id] = (await post(`/sessions/${id}/tokens`, { name: 'Ann' })).token
    }
    for (const [id, token] of Object.entries(tokens))
      await post(`/sessions/${id}/messages`, { text: `undo ${id}`, now: true }, id === 'revoked' ? annika : token)
    for (const id of Object.keys(tokens))
      await expect.poll(async () => (await viewOf(owner, id)).actions, { timeout: 15_000 }).toHaveLength(1)

    const restarted = postgres.restart(4000)
    await expect.poll(async () => (await receiver.request('GET', '/ready')).status, { timeout: 15_000 }).toBe(503)
    const answers = await Promise.all(
      Object.entries(tokens).map(([id, token]) =>
        id === 'typed'
          ? receiver.request('POST', `/sessions/${id}/messages`, { text: 'stop' }, token)
          : receiver.request('POST', `/sessions/${id}/stop`, {}, token),
      ),
    )
    for (const { status, body } of answers)
      expect([status, body.error.message]).toEqual([503, expect.stringMatching(/It holds/)])
    await restarted

    await untilStatus(owner, 'awaiting_operator', 'revoked')
    for (const id of ['operator', 'participant', 'typed'])
      expect(await viewOf(owner, id)).toMatchObject({ status: 'stopped', actions: [{ state: 'cancelled' }] })
    expect(servers.did('effect')).toMatchObject([{ what: 'revoked' }])
  })
})
