// Plays the seeds that it is sent, one at a time, and answers each with a report.
import { parentPort, workerData } from 'node:worker_threads'
import { type Plan, planOf } from './plan.ts'
import { simulate } from './simulate.ts'
import { tellStory } from './story.ts'

export interface Settings {
  /** Seeds whose plan lacks this are passed over. */
  only: keyof Plan | undefined
  tellsStory: boolean
}

export interface Report {
  counts: Record<string, number>
  failures: string[]
  story?: string
}

const { only, tellsStory } = workerData as Settings
// Every refusal and abort is an error, and collecting their stacks would be much of a long run.
if (!tellsStory) Error.stackTraceLimit = 0

async function reportOn(seed: number): Promise<Report> {
  const plan = planOf(seed)
  if (only && !plan[only]) return { counts: {}, failures: [] }
  const { simulation, failures } = await simulate(plan)
  const { ledgers, faults } = simulation.world
  const counts = { seeds: 1, inputs: 0, steps: 0, effects: 0, events: 0, faults: faults.length }
  for (const ledger of [...ledgers.deleted, ...ledgers.current]) {
    counts.inputs += ledger.inputs.filter(({ issued }) => ledger.isOwn(issued)).length
    counts.steps += ledger.steps.filter(({ began }) => ledger.isOwn(began)).length
    counts.effects += ledger.runs.filter(({ began }) => ledger.isOwn(began)).length
    counts.effects += ledger.permits.filter(({ granted }) => ledger.isOwn(granted)).length
    counts.events += ledger.log.length - (ledger.origin?.cutSeq ?? 0)
  }
  return {
    counts,
    failures: failures.map(({ checker, message, ledger }) => `session ${ledger.sessionId}, ${checker}: ${message}`),
    story: tellsStory ? tellStory(simulation) : undefined,
  }
}

parentPort?.on('message', async (seed: number) => parentPort?.postMessage(await reportOn(seed)))
