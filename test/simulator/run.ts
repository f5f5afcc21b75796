import { parseArgs } from 'node:util'
import { planOf } from './plan.ts'
import { simulate } from './simulate.ts'
import { tellStory } from './story.ts'

const USAGE = 'Usage: node test/simulator/run.ts [--seeds N] [--from K] [--clusters] [--story] [--until CHECKER]'
const PROGRESS_EVERY = 10_000

const { values } = parseArgs({
  options: {
    seeds: { type: 'string', default: '1000' },
    from: { type: 'string', default: '0' },
    story: { type: 'boolean', default: false },
    clusters: { type: 'boolean', default: false },
    until: { type: 'string' },
  },
})
const [seeds, from] = [Number(values.seeds), Number(values.from)]
if (!Number.isSafeInteger(seeds) || !Number.isSafeInteger(from) || seeds < 1) {
  console.error(USAGE)
  process.exit(2)
}
// Every refusal and abort is an error, and collecting their stacks would be much of a long run.
if (!values.story) Error.stackTraceLimit = 0

const totals = { seeds: 0, failed: 0, inputs: 0, steps: 0, effects: 0, faults: 0, events: 0 }
for (let seed = from; seed < from + seeds; seed++) {
  if (values.clusters && planOf(seed).nodes === 1) continue
  const replay = `replay it with --from ${seed} --seeds 1 --story`
  const { world, failures } = await simulate(seed).catch((cause) => {
    throw new Error(`Seed ${seed} could not be played; ${replay}`, { cause })
  })
  if (values.story) for (const ledger of world.ledgers) console.log(tellStory(world, ledger))
  for (const { checker, message, ledger } of failures)
    console.log(`seed ${seed}, session ${ledger.sessionId}, ${checker}: ${message} (${replay})`)
  totals.seeds++
  totals.failed += failures.length > 0 ? 1 : 0
  totals.faults += world.faults.length
  for (const { inputs, steps, runs, permits, log } of world.ledgers) {
    totals.inputs += inputs.length
    totals.steps += steps.length
    totals.effects += runs.length + permits.length
    totals.events += log.length
  }
  if (failures.some(({ checker }) => checker === values.until)) break
  if (totals.seeds % PROGRESS_EVERY === 0) console.error(`${totals.seeds} seeds, ${totals.failed} failed`)
}

const { user, system } = process.cpuUsage()
const counts = Object.entries(totals).map(([name, count]) => `${count} ${name}`)
console.log(`${counts.join(', ')}, in ${((user + system) / 1e6).toFixed(1)} s of CPU time`)
process.exitCode = totals.failed > 0 ? 1 : 0
