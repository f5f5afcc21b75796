// How late a turn starts after its batch is due, with 10,000 windows open at once.
import { setTimeout as sleep } from 'node:timers/promises'
import { createRuntime } from '../src/index.ts'
import { figure, MESSAGE, REPLY, scratchDir, spread } from './support/measure.ts'
import { storeAt } from './support/turnwise.ts'

const WINDOWS = 10_000
const WINDOW_MS = 10_000
const OPENED_OVER_MS = 8000

const lateness: number[] = []
const allFired = Promise.withResolvers<void>()
const runtime = await createRuntime({
  store: storeAt({ dir: scratchDir() }),
  config: { batch: { window: `${WINDOW_MS}ms` } },
  agent: {
    name: 'punctual',
    step(step) {
      lateness.push(Date.now() - Date.parse(step.input[0]?.at ?? '') - WINDOW_MS)
      if (lateness.length === WINDOWS) allFired.resolve()
      step.write(REPLY)
    },
  },
})

const startedMs = performance.now()
for (let opened = 0; opened < WINDOWS; await sleep(1)) {
  const due = Math.min(WINDOWS, ((performance.now() - startedMs) / OPENED_OVER_MS) * WINDOWS)
  while (opened < due) void runtime.send(`session-${opened++}`, { text: MESSAGE })
}
await allFired.promise
console.log(
  `From due to the agent's step, commit included: ${spread(lateness)}; the earliest ${figure(Math.min(...lateness))} ms`,
)
await runtime.close()
