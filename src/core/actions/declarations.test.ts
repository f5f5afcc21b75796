// What a tool or an agent declares as a function, which a transcript cannot write down.
import { expect, test } from 'vitest'
import { testRuntime } from '../../../test/support/runtime.ts'
import type { Message, Tool } from '../../index.ts'
import { scriptedAgent } from '../../testing/index.ts'

const remove: Tool<string> = {
  gate: (path) => (path.startsWith('/tmp') ? 'none' : undefined),
  estimate: (path) => (path === '/' ? '1m' : '59s'),
  run() {},
}

test.each([
  ['/tmp/a', 'done'],
  ['/home', 'undo_window'],
  ['/', 'awaiting_approval'],
])('a gate follows from the arguments: %s is %s', async (path, state) => {
  const agent = scriptedAgent([(step) => step.propose('remove', path), 'Done.'], { tools: { remove } })
  const { runtime, clock } = await testRuntime({ agent })
  await runtime.send('s', { text: 'tidy up', now: true })
  await clock.settle()
  expect((await runtime.view('s')).actions[0]?.state).toBe(state)
})

function whileBusy([first]: readonly Message[]) {
  if (first?.text === 'broken') throw new Error('a bug in the agent')
  return first?.text.endsWith('?') ? 'parallel' : undefined
}

test.each([
  ['why?', 'alongside'],
  ['by train', 'joined'],
  ['broken', 'joined'],
])('a strategy follows from the messages, or else the config: %j is %s', async (text, fate) => {
  const agent = scriptedAgent([() => new Promise(() => {}), 'Because.'], { whileBusy })
  const { runtime, clock } = await testRuntime({ agent, config: { whileBusy: 'extend' } })
  await runtime.send('s', { text: 'plan a trip', now: true })
  await runtime.send('s', { text, now: true })
  await clock.settle()
  expect((await runtime.view('s')).messages[1]?.fate).toBe(fate)
})
