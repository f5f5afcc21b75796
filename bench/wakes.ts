// What 100,000 pending wakes, each in a session of its own, cost while they wait, and how late they come.
import { setTimeout as sleep } from 'node:timers/promises'
import { createRuntime, type Runtime } from '../src/index.ts'
import { figure, REPLY, scratchDir, spread, times } from './support/measure.ts'
import { storeAt } from './support/turnwise.ts'

const WAKES = 100_000
const AT_ONCE = 500
const IDLE_SECONDS = 60
/** So many come during the run, at this rate, while the rest go on waiting. */
const COMING = 10_000
const PER_SECOND = 500

const dir = scratchDir()
const lateness: number[] = []
const allCame = Promise.withResolvers<void>()

const open = (): Promise<Runtime> =>
  createRuntime({
    store: storeAt({ dir }),
    agent: {
      name: 'punctual',
      step(step) {
        for (const { dueAt } of step.wakes) lateness.push(Date.now() - Date.parse(dueAt))
        if (lateness.length === COMING) allCame.resolve()
        step.write(REPLY)
      },
    },
  })

async function forEachSession(count: number, task: (id: string, index: number) => Promise<unknown>): Promise<void> {
  for (let first = 0; first < count; first += AT_ONCE)
    await Promise.all(times(AT_ONCE, (index) => task(`session-${first + index}`, first + index)))
}

const filling = await open()
await forEachSession(WAKES, (id) => filling.create({ id }))
await forEachSession(WAKES - COMING, (_, index) =>
  filling.wake(`session-${COMING + index}`, { in: `${3600 + index}s`, note: 'later' }),
)
const firstMs = Date.now() + (IDLE_SECONDS + 30) * 1000
await forEachSession(COMING, (id, index) =>
  filling.wake(id, { at: new Date(firstMs + (index * 1000) / PER_SECOND).toISOString(), note: 'soon' }),
)
await filling.close()

const runtime = await open()
await sleep(firstMs - Date.now() - (IDLE_SECONDS + 1) * 1000)
const before = process.cpuUsage()
await sleep(IDLE_SECONDS * 1000)
const { user, system } = process.cpuUsage(before)
console.log(`${figure((user + system) / 1000)} ms of CPU in ${IDLE_SECONDS} s of waiting`)
await allCame.promise
console.log(`From due to the agent's step, at ${PER_SECOND} a second, with loading and commit: ${spread(lateness)}`)
await runtime.close()
