import { expect, test } from 'vitest'
import type { Agent } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { simulatedProcess } from '../support/process.ts'
import { testRuntime } from '../support/runtime.ts'

/** The store can't be read just as a window runs out, and is back before a refused command is tried again. */
async function atEndOfWindow(stop: { turnId?: string }) {
  const clock = virtualClock()
  let isDown = false
  let runs = 0
  const { store } = simulatedProcess(clock, memoryCluster(clock).node(), (call) =>
    isDown ? Promise.reject(new Error('the connection is lost')) : call(),
  )
  const agent: Agent = {
    name: 'mailer',
    tools: { email: { run: () => runs++ } },
    step: (step) => void (step.results.length === 0 && step.propose('email')),
  }
  const { runtime } = await testRuntime({ agent, clock, store })
  await runtime.send('s', { text: 'go', now: true })
  await clock.advance(6900)
  isDown = true
  await expect(runtime.stop('s', stop)).rejects.toThrow('It holds all the same')
  isDown = false
  await clock.advance('1m')
  return { runs, state: (await runtime.view('s')).actions[0]?.state }
}

test('a window does not run out ahead of a stop that could not even be decided', async () => {
  expect(await atEndOfWindow({})).toEqual({ runs: 0, state: 'cancelled' })
})

test('if that stop is then refused, what waited for it goes on', async () => {
  expect(await atEndOfWindow({ turnId: 't9' })).toEqual({ runs: 1, state: 'done' })
})

test('a stop that could not be stored is deleted with its session, and spares the next one with that id', async () => {
  const clock = virtualClock()
  let isDown = false
  const { store } = simulatedProcess(clock, memoryCluster(clock).node(), (call) =>
    isDown ? Promise.reject(new Error('the connection is lost')) : call(),
  )
  const agent: Agent = { name: 'slow', step: () => clock.sleep('20s') }
  const { runtime } = await testRuntime({ agent, clock, store })
  await runtime.send('s', { text: 'go', now: true })
  isDown = true
  await expect(runtime.stop('s')).rejects.toThrow('It holds all the same')
  isDown = false
  await runtime.delete('s')
  await runtime.send('s', { text: 'again', now: true })
  await clock.advance('1m')
  expect((await runtime.view('s')).turns.map(({ state }) => state)).toEqual(['done'])
})

test('nothing starts again under a new lease while the commit of a stop has yet to fail', async () => {
  const clock = virtualClock()
  const node = memoryCluster(clock).node()
  let hasHung = false
  let renewals = 0
  const store = {
    ...node,
    cluster: { ...node.cluster, renew: async (leaseMs) => renewals++ > 0 && node.cluster.renew(leaseMs) },
    async append(appends) {
      if (hasHung || !appends[0].events.some(({ type }) => type === 'session_stopped')) return node.append(appends)
      hasHung = true
      await clock.sleep('10s')
      throw new Error('the connection is lost')
    },
  }
  let steps = 0
  const agent: Agent = { name: 'slow', step: () => clock.sleep(++steps * 60_000) }
  const { runtime } = await testRuntime({ agent, clock, store })
  await runtime.send('s', { text: 'go', now: true })
  await clock.advance('100ms')
  const stopped = runtime.stop('s').catch((error) => error.message)
  await clock.advance('1m')
  expect(await stopped).toContain('It holds all the same')
  expect([steps, (await runtime.view('s')).status]).toEqual([1, 'stopped'])
})

test("messages that come while a server has no lease don't use up the attempts of a step that never ran", async () => {
  const clock = virtualClock()
  let aheadMs = 0
  const inputs: string[] = []
  const agent: Agent = { name: 'echo', step: (step) => void inputs.push(step.text) }
  const ownClock = { ...clock, now: () => clock.now() + aheadMs }
  const { runtime } = await testRuntime({ agent, clock: ownClock, store: memoryCluster(clock).node() })
  // By its own clock the lease is over, and the store still honours it.
  aheadMs = 10_000
  for (const text of ['one', 'two', 'three', 'four', 'five']) {
    const send = () => runtime.send('s', { id: text, text, now: true, whileBusy: 'queue' }).catch(() => undefined)
    while (!(await send())) await clock.advance('100ms')
  }
  await clock.advance('1m')
  expect(inputs.join('\n')).toBe('one\ntwo\nthree\nfour\nfive')
})
