import { expect, test, vi } from 'vitest'
import { defineAgent } from '../../src/index.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { testRuntime } from '../support/runtime.ts'

test.each([
  ['deleted', async () => {}],
  ['deleted and opened anew', (runtime) => runtime.send('s', { text: 'hello' })],
])('a tool does not run again on a server whose session is %s just as it catches up', async (_, afterwards) => {
  const clock = virtualClock()
  const pay = vi.fn(() => clock.sleep('100ms'))
  const agent = defineAgent({
    name: 'payer',
    tools: { pay: { gate: 'none', run: pay } },
    step: (step) => (step.text === 'pay' ? step.propose('pay') : step.write('Done.')),
  })
  const cluster = memoryCluster(clock, () => false)
  const owner = await testRuntime({ agent, clock, store: cluster.node() })
  const other = await testRuntime({ agent, clock, store: cluster.node() })
  await owner.runtime.send('s', { text: 'pay', now: true })
  await clock.settle()
  expect((await other.runtime.view('s')).actions).toMatchObject([{ state: 'running' }])
  await clock.advance('100ms')

  const { read } = other.store
  const erasing = vi.spyOn(other.store, 'read').mockImplementationOnce(async (...args) => {
    await owner.runtime.delete('s')
    await afterwards(owner.runtime)
    return read(...args)
  })
  await other.runtime.view('s').catch(() => {})
  await clock.advance('1m')
  expect(erasing).toHaveBeenCalled()
  expect(pay).toHaveBeenCalledOnce()
})
