import { expect, onTestFinished, test } from 'vitest'
import { createRuntime, defineAgent } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'

const PLACES = ['Staging', 'Production', 'Nowhere']
const COUNTS = ['2', '4', '8']

test.each([
  ...['b', '(B)', '**B**', 'Option B.', '2', '#2', '@Agent b', 'production!'].map((text) => [text, PLACES, 'B']),
  ...['+1', '-1', '$2', '2%', 'C++', 'B ❌', 'B?', 'D'].map((text) => [text, PLACES, undefined]),
  ['2', COUNTS, 'A'],
  ['c', COUNTS, 'C'],
  ['3', COUNTS, undefined],
])('the message %j among %j chooses %s', async (text, options, choice) => {
  const agent = defineAgent({ name: 'asking', step: (step) => void step.ask({ text: 'Which?', options }) })
  const runtime = await createRuntime({ agent, store: memoryStore(), clock: virtualClock() })
  onTestFinished(() => runtime.close())
  await runtime.send('s', { text: 'Ask me', now: true })
  await runtime.settled('s')
  await runtime.send('s', { text })
  expect((await runtime.view('s')).questions[0].answer?.choice).toBe(choice)
})
