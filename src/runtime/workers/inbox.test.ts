import { expect, test } from 'vitest'
import { memoryCluster } from '../../../test/support/memory-cluster.ts'
import { testRuntime } from '../../../test/support/runtime.ts'
import { defineAgent } from '../../index.ts'
import { memoryStore, virtualClock } from '../../testing/index.ts'

/** A store that refuses the first commit with an event of this type. */
function failingOnceAt(type) {
  const store = memoryStore()
  let hasFailed = false
  return {
    ...store,
    async append(appends) {
      if (hasFailed || !appends[0].events.some((event) => event.type === type)) return store.append(appends)
      hasFailed = true
      throw new Error('the disk is full')
    },
  }
}

/** Takes a message 2 s into its work, and is done at once. */
async function takeAndFinish(clock, worker) {
  await clock.sleep('2s')
  return worker.takeInput().map(({ text }) => text)
}

async function extendOnce(options) {
  const { runtime, clock } = await testRuntime(options)
  await runtime.send('s', { text: 'one', now: true })
  await clock.advance('1s')
  await runtime.send('s', { text: 'two', now: true, whileBusy: 'extend' })
  await clock.advance('1m')
  return runtime.view('s')
}

test('a step that ends just as its taking of a message fails to be stored does not answer that twice', async () => {
  const clock = virtualClock()
  const agent = defineAgent({
    name: 'echo',
    async step(step) {
      step.write([step.text, ...(await takeAndFinish(clock, step))].join(' '))
    },
  })
  const { turns } = await extendOnce({ agent, clock, store: failingOnceAt('step_took_input') })
  expect(turns.map(({ text }) => text)).toEqual(['one\ntwo'])
})

test('a tool that ends just as its taking of a message fails to be stored is not passed off as done without it', async () => {
  const clock = virtualClock()
  const agent = defineAgent({
    name: 'searcher',
    tools: { search: { gate: 'none', run: (_, tool) => takeAndFinish(clock, tool) } },
    step: (step) => (step.text === 'one' ? step.propose('search') : step.write('Done.')),
  })
  const { actions } = await extendOnce({ agent, clock, store: failingOnceAt('action_took_input') })
  expect(actions.map(({ state }) => state)).toEqual(['interrupted'])
})

test('a step that takes a message just as another server edits it is taken again, with the new words', async () => {
  const clock = virtualClock()
  const cluster = memoryCluster(clock)
  const store = cluster.node()
  const agent = defineAgent({
    name: 'echo',
    async step(step) {
      const taken = await takeAndFinish(clock, step)
      await clock.sleep('5s')
      step.write([step.text, ...taken].join(' '))
    },
  })
  const { runtime: other } = await testRuntime({ agent, clock, store: cluster.node() })
  async function append(appends) {
    if (appends[0].events.some(({ type }) => type === 'step_took_input')) await clock.sleep('500ms')
    return store.append(appends)
  }
  const { runtime } = await testRuntime({ agent, clock, store: { ...store, append } })
  await runtime.send('s', { text: 'one', now: true })
  await clock.advance('1s')
  await runtime.send('s', { id: 'm2', text: 'two', now: true, whileBusy: 'extend' })
  await clock.advance('1200ms')
  await other.edit('s', 'm2', { text: 'three' })
  await clock.advance('1m')
  const { status, turns } = await runtime.view('s')
  expect([status, ...turns.map(({ text }) => text)]).toEqual(['awaiting_operator', 'one\nthree'])
})
