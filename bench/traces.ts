// What traces cost a turn, in CPU time. The agent is instant and the store in memory, so that nothing hides the cost.
import { context, trace } from '@opentelemetry/api'
import { BatchSpanProcessor, NodeTracerProvider, type SpanExporter } from '@opentelemetry/sdk-trace-node'
import { parseConfig } from '../src/config/index.ts'
import { judgeStop } from '../src/judges/index.ts'
import type { Agent } from '../src/runtime/agent/agent.ts'
import { startRuntime } from '../src/runtime/start.ts'
import { judgesFor } from '../src/setup/judges.ts'
import { memoryStore } from '../src/stores/memory.ts'
import { TracesPlugin } from '../src/traces/plugin.ts'
import { figure, median, percentile, REPLY, times } from './support/measure.ts'
import { checkDone, takeTurn } from './support/turnwise.ts'

const SESSIONS = 20
const TURNS = 10
const WARM_UP_ROUNDS = 20
/** A turn, its batch and its step. */
const SPANS_A_TURN = 3

const agent: Agent = { name: 'instant', step: (step) => step.write(REPLY) }
const config = parseConfig({})
const judges = await judgesFor(config)

/** The CPU time of a turn, in microseconds. */
async function play(hasPlugin: boolean, flush?: () => Promise<void>): Promise<number> {
  const store = memoryStore()
  const plugins = hasPlugin ? [new TracesPlugin(agent, store)] : []
  const runtime = await startRuntime({ agent, store, config, judges, localStopJudge: judgeStop, plugins })
  const started = process.cpuUsage()
  await Promise.all(
    times(SESSIONS, async (index) => {
      for (let turn = 0; turn < TURNS; turn++) await takeTurn(runtime, `session-${index}`)
    }),
  )
  await flush?.()
  const { user, system } = process.cpuUsage(started)
  await checkDone(runtime, 'session-0')
  await runtime.close()
  return (user + system) / (SESSIONS * TURNS)
}

/** Each round plays both, in alternating order, so that a slow spell of the machine falls on both. */
async function compare(label: string, rounds: number, other: () => Promise<number>): Promise<void> {
  const pairs: { without: number; cost: number }[] = []
  for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
    const early = round % 2 === 0 ? await other() : undefined
    const without = await play(false)
    const cost = early ?? (await other())
    if (round >= 0) pairs.push({ without, cost })
  }
  const percents = pairs.map(({ without, cost }) => 100 * (cost / without - 1))
  // The ranks between which the true median lies, 95 times in 100.
  const [low, high] = [-1, 1].map((side) => figure(percentile(percents, 0.5 + side / Math.sqrt(rounds)), 1))
  const [cost, without] = (['cost', 'without'] as const).map((key) => figure(median(pairs.map((pair) => pair[key]))))
  console.log(
    `${label}: ${cost} µs a turn against ${without} without the plugin; ${figure(median(percents), 1)}% more (${low} to ${high})`,
  )
}

let exported = 0
const exporter: SpanExporter = {
  export(spans, done) {
    exported += spans.length
    done({ code: 0 })
  },
  async shutdown() {},
}

/** The SDK's context slows every promise of the process, so it is registered only while it is measured. */
async function playCollected(): Promise<number> {
  const provider = new NodeTracerProvider({ spanProcessors: [new BatchSpanProcessor(exporter)] })
  provider.register({ propagator: null })
  exported = 0
  const cost = await play(true, () => provider.forceFlush())
  if (exported !== SESSIONS * TURNS * SPANS_A_TURN) throw new Error(`The SDK got ${exported} spans.`)
  trace.disable()
  context.disable()
  return cost
}

await compare('Nothing collects', 400, () => play(true))
await compare('The SDK collects, and its exporter only counts', 60, playCollected)
