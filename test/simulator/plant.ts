import { readFileSync, writeFileSync } from 'node:fs'
import { setImmediate as nextTurn } from 'node:timers/promises'
import { parseArgs } from 'node:util'
import { planOf } from './plan.ts'
import { PLANTED_BUGS, type PlantedBug } from './planted-bugs.ts'
import { simulatorWith } from './planting.ts'

const USAGE = `Usage: node test/simulator/plant.ts [options] [BUG...]
Plants each bug, by default all, and looks for a seed in which its checker objects.
  --refresh  Saves those seeds, so that they are tried first next time
  --story    Prints all that happened in them`

const HINTS_FILE = new URL('./planted-seeds.json', import.meta.url)
const SEEDS_SEARCHED = 20_000

const flag = { type: 'boolean' } as const
const { values, positionals } = parseArgs({ options: { refresh: flag, story: flag }, allowPositionals: true })
const bugs = new Map<string, PlantedBug>(Object.entries(PLANTED_BUGS))
const unknown = positionals.find((name) => !bugs.has(name))
if (unknown !== undefined) {
  console.error(`planted-bugs.ts has no "${unknown}".\n\n${USAGE}`)
  process.exit(2)
}
Error.stackTraceLimit = 0
// Imported only now, so that it goes through the hooks of planting.ts.
const { checkersFor } = await import('./checkers/index.ts')
const hints: Record<string, number> = JSON.parse(readFileSync(HINTS_FILE, 'utf8'))

/** The hint is only tried first. If the product or the simulator has changed under it, the search goes on. */
async function catchBug(bug: PlantedBug, hint: number | undefined): Promise<{ seed: number; message: string }> {
  const { simulate, tellStory } = await simulatorWith(bug)
  for (const seed of [hint ?? [], Array.from({ length: SEEDS_SEARCHED }, (_, index) => index)].flat()) {
    const plan = planOf(seed)
    if (!checkersFor(plan).some(({ name }) => name === bug.caughtBy)) continue
    const { simulation, failures } = await simulate(plan)
    const failure = failures.find(({ checker }) => checker === bug.caughtBy)
    if (failure && values.story) console.log(tellStory(simulation))
    if (failure) return { seed, message: failure.message.replaceAll(/\s+/g, ' ') }
    // A seed never waits for the event loop, and Node keeps some garbage until that turns.
    await nextTurn()
  }
  throw new Error(`${bug.caughtBy} objects in none of ${SEEDS_SEARCHED} seeds.`)
}

let staleHints = 0
for (const [name, bug] of bugs) {
  if (positionals.length > 0 && !positionals.includes(name)) continue
  try {
    const { seed, message } = await catchBug(bug, hints[name])
    console.log(`${name}: caught in seed ${seed} by ${bug.caughtBy}: ${message}`)
    if (seed !== hints[name]) staleHints++
    hints[name] = seed
  } catch (error) {
    console.log(`${name}: NOT CAUGHT. ${(error as Error).message}`)
    process.exitCode = 1
  }
  if (values.refresh) writeFileSync(HINTS_FILE, `${JSON.stringify(hints, [...bugs.keys()], 2)}\n`)
}
if (staleHints > 0 && !values.refresh)
  console.log(`${staleHints} bugs had to be searched for. Run test/simulator/plant.ts --refresh to save their seeds.`)
