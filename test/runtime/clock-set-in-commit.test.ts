import { expect, test } from 'vitest'
import type { Agent, Store } from '../../src/index.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { testRuntime } from '../support/runtime.ts'

test('a window is no longer if the clock is set back during the commit that opens it', async () => {
  const clock = virtualClock()
  const store = memoryStore()
  let runs = 0
  const append: Store['append'] = (appends) => {
    if (appends[0]?.events.some(({ type }) => type === 'undo_window_opened')) clock.jump(-60_000)
    return store.append(appends)
  }
  const agent: Agent = {
    name: 'mailer',
    tools: { email: { run: () => runs++ } },
    step: (step) => void (step.results.length === 0 && step.propose('email')),
  }
  const { runtime } = await testRuntime({ agent, clock, store: { ...store, append } })
  await runtime.send('s', { text: 'go', now: true })
  await clock.advance(6999)
  expect(runs).toBe(0)
  await clock.advance(1)
  expect(runs).toBe(1)
})
