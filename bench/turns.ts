// Durable turns a second, against the peers. Every contender syncs each commit to disk.
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { startPostgres } from '../test/support/postgres.ts'
import { programs } from '../test/support/programs.ts'
import { figure, launch, median } from './support/measure.ts'
import type { Round } from './support/workload.ts'

const ROUNDS = 3
const here = (path: string): string => join(import.meta.dirname, path)

/** Ours comes first in each group. */
const GROUPS = {
  SQLite: { Turnwise: 'support/turnwise.ts', 'pi-durable': 'peers/pi-durable.js', LangGraph: 'peers/langgraph.js' },
  PostgreSQL: { Turnwise: 'support/turnwise.ts', DBOS: 'peers/dbos.js', 'Chat SDK': 'peers/chat.js' },
}

if (!existsSync(here('peers/node_modules')))
  execFileSync('npm', ['ci', '--ignore-scripts', '--loglevel=error'], { cwd: here('peers'), stdio: 'inherit' })
const postgres = programs.initdb ? await startPostgres() : undefined
try {
  await compare('SQLite', async () => [])
  if (postgres) await compare('PostgreSQL', async () => [await postgres.newDatabase()])
  else console.log('PostgreSQL is not installed, so its contenders are left out.')
} finally {
  await postgres?.stop()
}

async function compare(store: keyof typeof GROUPS, newPlace: () => Promise<string[]>): Promise<void> {
  const contenders = Object.entries(GROUPS[store]).map(([name, module]) => ({ name, module, rounds: [] as Round[] }))
  // Round by round, so that a slow spell of the machine falls on all of them.
  for (let round = 0; round < ROUNDS; round++) {
    for (const { module, rounds } of contenders)
      rounds.push((await launch<Round>(here('support/workload.ts'), here(module), ...(await newPlace()))).answer)
  }
  const middle = (rounds: Round[], key: keyof Round): number => median(rounds.map((each) => each[key]))
  const ours = middle(contenders[0]?.rounds ?? [], 'turnsPerSecond')
  for (const { name, rounds } of contenders) {
    const rate = middle(rounds, 'turnsPerSecond')
    const bytes = store === 'SQLite' ? `, ${figure(middle(rounds, 'bytesPerTurn'))} bytes a turn` : ''
    const ratio = name === 'Turnwise' ? '' : `; Turnwise is ${figure(ours / rate, 1)} times that`
    console.log(
      `${name} on ${store}: ${figure(rate)} turns/s, ${figure(middle(rounds, 'cpuMsPerTurn'), 2)} ms of Node's CPU a turn${bytes}${ratio}`,
    )
  }
}
