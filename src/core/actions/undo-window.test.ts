import { expect, test } from 'vitest'
import { simulatedProcess } from '../../../test/support/process.ts'
import { createRuntime } from '../../index.ts'
import { hostOf } from '../../runtime/plugins/host.ts'
import { memoryStore, scriptedAgent, virtualClock } from '../../testing/index.ts'
import { OPERATOR } from '../people/people.ts'

test('a window that ran out while the process was frozen is announced again, whole', async () => {
  const clock = virtualClock()
  const host = simulatedProcess(clock, memoryStore())
  let runs = 0
  const agent = scriptedAgent([(step) => step.propose('email'), 'Sent.'], { tools: { email: { run: () => runs++ } } })
  const runtime = await createRuntime({ agent, store: host.store, clock: host.clock })
  await runtime.send('s', { text: 'tell Bob', now: true })
  await clock.advance('1s')

  host.freeze(60_000)
  await clock.advance('66999ms')
  expect(runs).toBe(0)
  expect((await runtime.view('s')).notices.filter(({ kind }) => kind === 'undo')).toHaveLength(2)
  await clock.advance('1ms')
  expect(runs).toBe(1)
  await runtime.close()
})

test('a yes that was written before the notice, and heard after it, is followed by a whole window', async () => {
  const clock = virtualClock()
  let runs = 0
  const agent = scriptedAgent([(step) => step.propose('email'), 'Sent.', 'Yes to what?'], {
    tools: { email: { run: () => runs++ } },
  })
  const runtime = await createRuntime({ agent, store: memoryStore(), clock })
  const sentMs = clock.now()
  await clock.advance('1s')
  await runtime.send('s', { text: 'tell Bob', now: true })
  await clock.advance('1s')

  await hostOf(runtime).receive('s', { text: 'yes', now: true }, OPERATOR, { sentMs })
  await clock.advance('6999ms')
  expect(runs).toBe(0)
  await clock.advance('1ms')
  expect(runs).toBe(1)
  await runtime.close()
})
