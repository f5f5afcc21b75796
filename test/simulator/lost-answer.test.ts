import { expect, test } from 'vitest'
import type { Store } from '../../src/index.ts'
import { scriptedAgent, virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { testRuntime } from '../support/runtime.ts'

test('a permit whose commit went through unconfirmed is asked for once, and can be given', async () => {
  const clock = virtualClock()
  const node = memoryCluster(clock).node()
  let hasFailed = false
  const append: Store['append'] = async (appends) => {
    const outcomes = await node.append(appends)
    if (hasFailed || !appends[0]?.events.some(({ type }) => type === 'action_proposed')) return outcomes
    hasFailed = true
    throw new Error('the connection broke')
  }
  const agent = scriptedAgent([async (step) => step.write(String(await step.permit({ description: 'edit a file' })))])
  const { runtime } = await testRuntime({ agent, clock, store: { ...node, append } })
  await runtime.send('s', { text: 'go', now: true })
  await clock.advance('5s')

  const { actions } = await runtime.view('s')
  expect([hasFailed, ...actions.map(({ state }) => state)]).toEqual([true, 'awaiting_approval'])
  await runtime.approve('s', actions[0]?.id ?? '')
  await clock.settle()
  expect((await runtime.view('s')).turns).toMatchObject([{ state: 'done', text: 'true' }])
})
