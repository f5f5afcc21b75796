import { expect, onTestFinished, test } from 'vitest'
import { createRuntime, defineAgent } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { messenger } from './messenger.ts'

const PLACES = ['Staging', 'Production', 'Nowhere']
const COUNTS = ['2', '4', '8']

test.each([
  ...['b', '(B)', '**B**', 'Option B.', '2', '#2', '@Agent b', 'production!', 'B, because it is ready'].map((text) => [
    text,
    PLACES,
    'B',
  ]),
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

/** A session with an open question, and with `propose` an action in its undo window. */
async function asked({ propose = false, deadline = undefined, channels = [] } = {}) {
  const agent = defineAgent({
    name: 'asking',
    tools: { email: { gate: 'undo', run() {} } },
    step(step) {
      if (step.text !== 'Ask me') return
      step.ask({ text: 'Copy Bob in?', options: ['Yes', 'No'], deadline })
      if (propose) step.propose('email', {})
    },
  })
  const clock = virtualClock()
  const runtime = await createRuntime({ agent, store: memoryStore(), clock, channels })
  onTestFinished(() => runtime.close())
  return { runtime, clock }
}

test('an option with a remark holds an action that waits, as any other message does', async () => {
  const { runtime, clock } = await asked({ propose: true })
  await runtime.send('s', { text: 'Ask me', now: true })
  await clock.advance('1s')
  await runtime.send('s', { text: 'Yes, but use his other address' })
  expect(await runtime.view('s')).toMatchObject({ actions: [{ state: 'held' }], questions: [{ state: 'open' }] })
})

test('an answer that was written before the deadline and is heard after it is not late', async () => {
  const app = messenger()
  const { runtime, clock } = await asked({ deadline: '1h', channels: [app.channel] })
  await app.write('Ask me')
  await clock.advance('2h')
  await app.write('no', { sentMs: clock.now() - 90 * 60_000 })
  const [{ id }] = (await runtime.list()).sessions
  expect((await runtime.view(id)).questions[0].answer).toMatchObject({ choice: 'B', late: false })
})
