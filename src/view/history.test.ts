import { expect, test } from 'vitest'
import { testRuntime } from '../../test/support/runtime.ts'
import type { HistoryEntry, Step } from '../index.ts'
import { type ScriptedStep, scriptedAgent, virtualClock } from '../testing/index.ts'

const hang = (step: Step) => {
  step.write('Half')
  return new Promise(() => {})
}

function brief(entry: HistoryEntry): string {
  if (entry.type === 'answer') return `answer: ${entry.label}`
  if (entry.type === 'message') return `${entry.state}: ${entry.text}`
  return `reply ${entry.state}: ${entry.text}${entry.actions.map(({ state, output = '' }) => ` [${state} ${output}]`).join('')}`
}

/** After the script, each step reads the history. */
async function conversation(script: ScriptedStep[], page?: Parameters<Step['history']>[0]) {
  const clock = virtualClock()
  const seen: string[][] = []
  const recall = async (step: Step) => seen.push((await step.history(page)).map(brief))
  const slow = { gate: 'none', run: () => clock.sleep('5s').then(() => 'late') } as const
  const { runtime } = await testRuntime({
    clock,
    agent: scriptedAgent([...script, recall, recall], { tools: { slow } }),
  })
  async function say(text: string, whileBusy?: 'restart' | 'parallel') {
    await runtime.send('s', { text, now: true, whileBusy })
    await clock.advance('1s')
  }
  return { runtime, clock, say, seen }
}

test('a stopped reply keeps its text, and the stop and what it held follow it', async () => {
  const { say, seen } = await conversation([hang])
  for (const text of ['one', 'two', 'stop', 'three']) await say(text)
  expect(seen).toEqual([['delivered: one', 'reply stopped: Half', 'held: two', 'stop: stop', 'delivered: three']])
})

test('a discarded reply is left out, and its input appears once', async () => {
  const { say, seen } = await conversation([hang])
  await say('one')
  await say('two', 'restart')
  expect(seen).toEqual([['delivered: one', 'delivered: two']])
})

test('a stop that Retry took back is left out', async () => {
  const { runtime, clock, say, seen } = await conversation([hang])
  await say('one')
  await say('stop')
  await runtime.retry('s')
  await clock.settle()
  expect(seen).toEqual([['delivered: one']])
})

test('an interrupted action shows what its tool returned after all', async () => {
  const { runtime, clock, say, seen } = await conversation([(step) => step.propose('slow')])
  await say('one')
  await runtime.stop('s')
  await clock.advance('5s')
  await say('two')
  expect(seen[0]).toEqual(['delivered: one', 'reply done:  [interrupted late]', 'delivered: two'])
})

test('a parallel round sees the main text so far, and no other round', async () => {
  const { say, seen } = await conversation([hang, hang])
  await say('one')
  await say('first aside', 'parallel')
  await say('second aside', 'parallel')
  expect(seen).toEqual([['delivered: one', 'reply live: Half', 'delivered: second aside']])
})

test('an answer stands in for the message that gave it', async () => {
  const { say, seen } = await conversation([(step) => step.ask({ text: 'Where?', options: ['Here', 'There'] })])
  await say('one')
  await say('b')
  expect(seen).toEqual([['delivered: one', 'reply done: ', 'answer: There']])
})

test('it can be read in pages of turns', async () => {
  const { say, seen } = await conversation(['1', '2', '3'], { limit: 1, before: 3 })
  for (const text of ['one', 'two', 'three', 'four']) await say(text)
  expect(seen).toEqual([['delivered: two', 'reply done: 2']])
})
