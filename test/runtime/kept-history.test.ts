import { expect, test, vi } from 'vitest'
import type { HistoryEntry, Step } from '../../src/index.ts'
import { Histories } from '../../src/runtime/history/histories.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { testRuntime } from '../support/runtime.ts'

async function conversation(act: (history: HistoryEntry[], step: Step) => void = () => {}) {
  const seen: HistoryEntry[][] = []
  async function step(step: Step) {
    const history = await step.history()
    seen.push(structuredClone(history))
    step.write('Yes.')
    act(history, step)
  }
  const tools = { look: { gate: 'none', run: () => ({ found: ['a'] }) } } as const
  const { runtime, clock, store } = await testRuntime({ agent: { name: 'reading', step, tools } })
  const say = (text: string, sessionId = 's') => runtime.send(sessionId, { text, now: true }).then(() => clock.settle())
  return { runtime, clock, store, say, seen }
}

test('a step reads nothing from the store, and gets the last 200 turns', async () => {
  const { store, say, seen } = await conversation()
  await say('first')
  const read = vi.spyOn(store, 'read')
  for (let turn = 2; turn <= 250; turn++) await say(`turn ${turn}`)
  expect(read).not.toHaveBeenCalled()
  expect(seen.at(-1)).toHaveLength(399)
  expect(seen.at(-1)?.[0]).toMatchObject({ turn: 51, text: 'turn 51' })
})

test('what an agent does to its history reaches no later step', async () => {
  const { say, seen } = await conversation((history, step) => {
    if (step.text === 'look') step.propose('look')
    for (const entry of history.reverse()) {
      entry.text = 'changed'
      if (entry.type === 'reply') Object(entry.actions[0]?.output).found?.push('changed')
    }
  })
  for (const text of ['look', 'two', 'three']) await say(text)
  expect(seen.at(-1)?.[1]).toMatchObject({ actions: [{ output: { found: ['a'] } }] })
  expect(JSON.stringify(seen)).not.toContain('changed')
})

test("a session with a deleted one's id starts with no history", async () => {
  const { runtime, say, seen } = await conversation()
  await say('secret')
  await runtime.delete('s')
  await say('new')
  expect(seen.at(-1)).toMatchObject([{ text: 'new' }])
})

test('past their limit, the histories that were read longest ago leave memory', async () => {
  const { runtime, store, say } = await conversation()
  for (const id of ['a', 'b', 'c']) await say('x'.repeat(10_000), id)
  const histories = new Histories(hostOf(runtime).logs, 25_000)
  const read = vi.spyOn(store, 'read')
  for (const id of ['a', 'b', 'a', 'c', 'a', 'b'])
    await histories.read((await hostOf(runtime).state(id)) as never, '', { turns: 200 })
  expect(read.mock.calls.map(([id]) => id)).toEqual(['a', 'b', 'c', 'b'])
})
