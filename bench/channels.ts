// How soon a saved response reaches the agent, and what questions cost on their way through the outbox.
import { readdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { createRuntime } from '../src/index.ts'
import { sqliteStore } from '../src/stores/sqlite/index.ts'
import { figure, scratchDir, spread, times } from './support/measure.ts'

const QUESTIONS = 200
const RESPONSES = 20

const dir = scratchDir()
const folder = join(dir, 'questions')
const delaysMs: number[] = []
const runtime = await createRuntime({
  store: sqliteStore(join(dir, 'turnwise.db')),
  config: { questions: { dir: folder } },
  agent: {
    name: 'asker',
    step(step) {
      if (step.text) step.ask({ text: 'Ship it?', options: ['Yes', 'No'] })
      for (const { text } of step.answers) delaysMs.push(performance.now() - Number(text))
    },
  },
})
const pending = (): string[] => readdirSync(folder).filter((name) => name.startsWith('pending-'))

const cpuBefore = process.cpuUsage()
await Promise.all(times(QUESTIONS, (index) => runtime.send(`s${index}`, { text: 'ask', now: true })))
while (pending().length < QUESTIONS) await sleep(100)
const { user, system } = process.cpuUsage(cpuBefore)
console.log(
  `${QUESTIONS} questions at once, from message to file: ${figure((user + system) / 1000 / QUESTIONS, 1)} CPU ms each`,
)

for (const name of pending().slice(0, RESPONSES)) {
  writeFileSync(join(folder, name.replace('pending', 'response')), `A) ${performance.now()}`)
  await sleep(300)
}
while (delaysMs.length < RESPONSES) await sleep(50)
console.log(`From a saved response to the agent, with its 2 s of stillness: ${spread(delaysMs)}`)
await runtime.close()
