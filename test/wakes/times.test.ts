import { expect, it } from 'vitest'
import type { Step } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { testRuntime } from '../support/runtime.ts'
import { testServer } from '../support/server.ts'

const ANN = { name: 'ann', role: 'operator', timeZone: 'Europe/Madrid' } as const
const PAT = { name: 'pat', role: 'participant', timeZone: 'Asia/Tokyo' } as const

function wokenAgent() {
  const woken: string[] = []
  const step = ({ wakes, now, person }: Step) =>
    woken.push(...wakes.map(({ late }) => `${person.name} ${now.slice(5, 19)}${late ? ' late' : ''}`))
  return { woken, agent: { name: 'woken', step } }
}

it.each([
  [{ at: '2030-03-30T09:00', every: '1d' }, '2030-03-29', ['03-30T08:00', '03-31T07:00', '04-01T07:00']],
  [{ cron: '0 9 * * *' }, '2030-10-26', ['10-26T07:00', '10-27T08:00', '10-28T08:00']],
  // The clocks skip 02:30 on the last Sunday of March, and show it twice on that of October.
  [{ at: '2030-03-30T02:30', every: '1d' }, '2030-03-29', ['03-30T01:30', '03-31T01:30', '04-01T00:30']],
  [{ cron: '30 2 * * *' }, '2030-03-30', ['03-30T01:30', '03-31T01:00', '04-01T00:30']],
  [{ at: '2030-10-26T02:30', every: '1d' }, '2030-10-26', ['10-26T00:30', '10-27T00:30', '10-28T01:30']],
  [{ cron: '30 2 * * *' }, '2030-10-26', ['10-26T00:30', '10-27T00:30', '10-28T01:30']],
  [{ at: '2030-03-30T09:00-05:00', every: '20h' }, '2030-03-29', ['03-30T14:00', '03-31T10:00', '04-01T06:00']],
])('%j keeps its hour when the clocks change', async (when, day, expected) => {
  const { woken, agent } = wokenAgent()
  const { runtime, clock } = await testRuntime({ agent, clock: virtualClock(`${day}T00:00:00Z`) })
  await runtime.create({ id: 's' }, ANN)
  await runtime.wake('s', { ...when, note: 'pills' }, ANN)
  await clock.advance('4d')
  expect(woken.slice(0, 3)).toEqual(expected.map((time) => `ann ${time}:00`))
})

it("a script's wake is for the session's owner, in their zone, and they cannot read its note", async () => {
  const { woken, agent } = wokenAgent()
  const clock = virtualClock()
  const { runtime, request } = await testServer({ agent, clock })
  await runtime.send('s', { text: 'hello', now: true }, PAT)
  const { body } = await request('POST', '/sessions/s/wakes', { at: '2030-01-02T09:00', note: 'FRAUD check' })
  expect(body).toMatchObject({ dueAt: '2030-01-02T00:00:00.000Z', duplicate: false })
  const moved = await request('POST', '/sessions/s/wakes', { id: body.id, at: '2030-01-02T10:00', note: 'FRAUD check' })
  expect((await runtime.view('s')).wakes).toMatchObject([{ id: body.id, dueAt: moved.body.dueAt, for: 'pat' }])
  await clock.advance('1d')
  expect(woken).toEqual(['pat 01-02T01:00:00'])
  expect(JSON.stringify([await runtime.view('s', {}, PAT), await runtime.log('s', {}, PAT)])).not.toContain('FRAUD')
  expect((await request('DELETE', `/sessions/s/wakes/${body.id}`)).status).toBe(404)
})

it('reminders go on in the session that a restart opens, and other wakes end', async () => {
  const { woken, agent } = wokenAgent()
  const { runtime, clock } = await testRuntime({ agent })
  await runtime.send('s', { text: 'hello', now: true }, PAT)
  await runtime.wake('s', { in: '1h', note: 'tea' }, PAT)
  await runtime.wake('s', { in: '2h', note: 'build' })
  await runtime.restart('s')
  expect((await runtime.restart('s')).wakes).toMatchObject([{ note: 'tea', for: 'pat' }])
  await clock.advance('3h')
  expect(woken).toEqual(['pat 01-01T10:00:00'])
})

it('retention keeps a session until its wake has come', async () => {
  const { woken, agent } = wokenAgent()
  const { runtime, clock } = await testRuntime({ agent, config: { retention: '1h' } })
  await runtime.create({ id: 's' })
  await runtime.wake('s', { in: '5h', note: 'tea' })
  await clock.advance('8h')
  expect([woken.length, (await runtime.list()).sessions]).toEqual([1, []])
})

it('among three servers each wake comes once and on time, though the one that took it has gone', async () => {
  const { woken, agent } = wokenAgent()
  const clock = virtualClock()
  const { node } = memoryCluster(clock)
  const { runtime } = await testRuntime({ agent, clock, store: node() })
  await Promise.all([1, 2].map(() => testRuntime({ agent, clock, store: node() })))
  await runtime.create({ id: 's' })
  for (const delay of ['1500ms', '20300ms', '40s']) await runtime.wake('s', { in: delay, note: delay })
  await clock.advance('10s')
  await runtime.close()
  await clock.advance('1m')
  expect(woken).toEqual(['01', '20', '40'].map((second) => `operator 01-01T09:00:${second}`))
})
