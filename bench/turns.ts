// Durable turns a second, against the peers. Every contender syncs each commit to disk.
import { execFileSync } from 'node:child_process'
import { once } from 'node:events'
import { existsSync } from 'node:fs'
import { join } from 'node:path'
import { startPostgres } from '../test/support/postgres.ts'
import { programs } from '../test/support/programs.ts'
import { ask, figure, launch, median } from './support/measure.ts'
import type { Round, Workload } from './support/workload.ts'

const WARM_ROUNDS = 5
const WHOLE_CONVERSATION: Workload = { sessions: 30, turns: 150, readsHistory: true }
const NO_HISTORY: Workload = { sessions: 100, turns: 20, readsHistory: false }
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
  console.log('30 sessions of 150 turns, and the agent gets the whole conversation:')
  await compare('SQLite', WHOLE_CONVERSATION, async () => [], 2)
  console.log('100 sessions of 20 turns, and our agent reads no history:')
  await compare('SQLite', NO_HISTORY, async () => [])
  if (postgres) await compare('PostgreSQL', NO_HISTORY, async () => [await postgres.newDatabase()])
  else console.log('PostgreSQL is not installed, so its contenders are left out.')
} finally {
  await postgres?.stop()
}

async function compare(
  store: keyof typeof GROUPS,
  workload: Workload,
  newPlace: () => Promise<string[]>,
  howMany?: number,
): Promise<void> {
  const contenders = []
  for (const [name, module] of Object.entries(GROUPS[store]).slice(0, howMany)) {
    const { child } = await launch(
      here('support/workload.ts'),
      here(module),
      JSON.stringify(workload),
      ...(await newPlace()),
    )
    contenders.push({ name, child, rounds: [] as Round[] })
  }
  // Round by round, so that a slow spell of the machine falls on all of them.
  for (let round = 0; round <= WARM_ROUNDS; round++) {
    for (const { child, rounds } of contenders) rounds.push(await ask(child, 'play'))
  }
  for (const { child } of contenders) child.disconnect()
  const exits = await Promise.all(contenders.map(({ child }) => once(child, 'exit')))
  if (exits.some(([code]) => code !== 0)) throw new Error('A contender did not do all of its work.')

  const results = contenders.map(({ name, rounds: [first, ...later] }) => ({
    name,
    cold: first?.turnsPerSecond ?? Number.NaN,
    warm: median(later.map(({ turnsPerSecond }) => turnsPerSecond)),
    cpuMs: median(later.map(({ cpuMsPerTurn }) => cpuMsPerTurn)),
  }))
  for (const result of results) {
    const rate = (when: 'cold' | 'warm'): string => {
      const ratio = (results[0]?.[when] ?? Number.NaN) / result[when]
      return `${figure(result[when])} turns/s${result === results[0] ? '' : ` (we are ${figure(ratio, 1)} times that)`}`
    }
    console.log(
      `${result.name} on ${store}: ${rate('warm')}, ${figure(result.cpuMs, 2)} ms of Node's CPU a turn; first round ${rate('cold')}`,
    )
  }
}
