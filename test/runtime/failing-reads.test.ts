import { expect, test, vi } from 'vitest'
import type { Config } from '../../src/index.ts'
import { memoryStore, scriptedAgent } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'

const ANN = { id: 'ann', name: 'Ann', role: 'participant' } as const

const READS: [string, Config][] = [
  ["a person's memory", { memory: true }],
  ["a person's budget for the day", { budgets: { participantDay: { tokens: 1000 } } }],
]

async function sendWhileUnreadable(config: Config) {
  const store = memoryStore()
  const { runtime, clock } = await testRuntime({ agent: scriptedAgent(['Hello, Ann.']), store, config })
  await runtime.create({ id: 's' }, ANN)
  await runtime.send('s', { text: 'hello' }, ANN)
  const outage = vi.spyOn(store, 'records').mockRejectedValue(new Error('Connection terminated'))
  await clock.advance('30s')
  return { runtime, clock, outage, turns: async () => (await runtime.view('s')).turns }
}

test.each(READS)('a step waits for a store that cannot read %s', async (_, config) => {
  const { clock, outage, turns } = await sendWhileUnreadable(config)
  expect(await turns()).toMatchObject([{ state: 'live', text: '' }])
  outage.mockRestore()
  await clock.advance('2s')
  expect(await turns()).toMatchObject([{ state: 'done', text: 'Hello, Ann.' }])
})

test.each(READS)('a stop ends the wait for %s', async (_, config) => {
  const { runtime, clock, outage, turns } = await sendWhileUnreadable(config)
  await runtime.stop('s')
  outage.mockRestore()
  await clock.advance('1m')
  expect(await turns()).toMatchObject([{ state: 'stopped', text: '' }])
})
