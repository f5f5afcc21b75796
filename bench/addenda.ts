/** The cost of a reply's addenda as a session grows: the time in the plugin, from reading the log to the validated text. The model answers at once. */
import { createRuntime } from '../src/index.ts'
import { hostOf } from '../src/runtime/plugins/host.ts'
import { memoryStore, virtualClock } from '../src/testing/index.ts'

const TURNS = 2000
const SAMPLE = 300
const THINGS = 'draft invoice passport boiler budget contract garden lease survey poster visa roof'.split(' ')
const REPLY = `There are **two** ways to go about it, and the first is usually enough.

- Start with the smallest version that works, and note what is missing.
- Ask somebody who has done it before to read it through.

Either way, an hour should cover it.`

function message(turn: number): string {
  const thing = `${THINGS[turn % THINGS.length]}${turn % 41}`
  if (turn % 7 === 0) return `I need to send the ${thing} by Friday, and I'm worried about it.`
  return turn % 11 === 0 ? `I sent the ${thing}.` : `What would be a good way to plan part ${turn} of the evening?`
}

/** It names the latest deadline. */
async function consult({ prompt }: { prompt: string }): Promise<string> {
  const quote = prompt.match(/(?<=I need to )send the \w+ by Friday/g)?.at(-1) ?? 'nothing yet'
  const scores = { recency: 1, frequency: 0.4, promise: 1, emotion: 0.5, action: 1, redundancy: 0 }
  return JSON.stringify({ open: [{ topic: quote, quote, scores, text: `You meant to ${quote}. Today would do.` }] })
}

const hasModel = !process.argv.includes('--no-model')
/** No two replies are the same, so that none is parsed only once for all. */
let replyCount = 0
const clock = virtualClock()
const runtime = await createRuntime({
  agent: {
    name: 'bench',
    step: (step) => step.write(`${REPLY} This is reply ${++replyCount}.`),
    consult: hasModel ? consult : undefined,
  },
  store: memoryStore(),
  config: { addenda: { enabled: true } },
  clock,
})
const finisher = hostOf(runtime).plugin('addenda')?.finisher
if (!finisher) throw new Error('Addenda are off.')
const { finish } = finisher

const costs: { wallMs: number; cpuMs: number; shown: number }[] = []
finisher.finish = async (state, reply, signal) => {
  const [startedMs, cpu] = [performance.now(), process.cpuUsage()]
  const finishing = await finish(state, reply, signal)
  const { user, system } = process.cpuUsage(cpu)
  costs.push({
    wallMs: performance.now() - startedMs,
    cpuMs: (user + system) / 1000,
    shown: finishing?.command.type === 'addenda_written' ? finishing.command.written.addenda.length : 0,
  })
  return finishing
}

for (let turn = 1; turn <= TURNS; turn++) {
  await runtime.send('bench', { text: message(turn), now: true })
  await runtime.settled('bench')
  await clock.advance('20m')
}
await runtime.close()

for (const end of [200 + SAMPLE, TURNS]) {
  const sample = costs.slice(end - SAMPLE, end)
  const mean = (name: 'wallMs' | 'cpuMs'): string =>
    (sample.reduce((sum, cost) => sum + cost[name], 0) / SAMPLE).toFixed(2)
  const shown = sample.filter((cost) => cost.shown > 0).length
  console.log(
    `turns ${end - SAMPLE + 1}–${end}: ${mean('wallMs')} ms a reply (${mean('cpuMs')} ms CPU), ${shown} with addenda`,
  )
}
