// What the model agent costs beside the AI SDK alone, and how much of each prompt a provider could have cached.
import type { ChildProcess } from 'node:child_process'
import { join } from 'node:path'
import { ask, figure, launch, MESSAGE, median } from './support/measure.ts'
import type { Order } from './support/model-loop.ts'
import type { Tally } from './support/model-server.ts'

const ROUNDS = 10
const TURNS_A_ROUND = 30
const READ = 'Please read the next page.'
/** What one earlier turn adds to a request: its result of 20 kB, escaped, and the messages around it. */
const TURN_BYTES = 20_950

const support = (name: string): string => join(import.meta.dirname, 'support', name)
const { child: server, answer: url } = await launch<string>(support('model-server.ts'))
const { child: ours } = await launch(support('model-loop.ts'), 'turnwise', url)
const { child: bare } = await launch(support('model-loop.ts'), 'bare', url)

async function play(child: ChildProcess, order: Order): Promise<Tally & { cpuMs: number }> {
  const cpuMs = await ask<number>(child, order)
  return { cpuMs: cpuMs / order.turns, ...(await ask<Tally>(server, 'tally')) }
}

const reading = { session: 'reading', text: READ }
const first = await play(ours, { ...reading, turns: 200 })
await play(bare, { ...reading, turns: 200, keptTurns: 6 })
const rounds = []
for (let round = 0; round < ROUNDS; round++) {
  const mine = await play(ours, { ...reading, turns: TURNS_A_ROUND })
  // A turn is two requests, and the second has that turn's own result too.
  const keptTurns = (mine.bytes / TURNS_A_ROUND / TURN_BYTES - 1) / 2
  rounds.push({ mine, theirs: await play(bare, { ...reading, turns: TURNS_A_ROUND, keptTurns }) })
}

for (const [name, side] of [
  ['Turnwise', 'mine'],
  ['A bare streamText loop', 'theirs'],
] as const) {
  const cpuMs = median(rounds.map((round) => round[side].cpuMs))
  const kB = median(rounds.map((round) => round[side].bytes)) / TURNS_A_ROUND / 1000
  console.log(`${name}, a tool turn after turn 200: ${figure(cpuMs, 1)} ms of CPU, ${figure(kB)} kB sent`)
}
console.log(
  `That is ${figure(median(rounds.map(({ mine, theirs }) => mine.cpuMs / theirs.cpuMs)), 2)} times as much CPU.`,
)

function reportRepeats(what: string, tallies: Tally[]): void {
  const sum = (key: keyof Tally): number => tallies.reduce((total, tally) => total + tally[key], 0)
  const share = (key: keyof Tally): string => `${figure((100 * sum(key)) / sum('bytes'), 1)}%`
  console.log(
    `Over 500 ${what}, ${share('repeatedBytes')} of the bytes repeat the start of the step before, and ${share('repeatedStrictly')} that of the very last request (${sum('requests')} requests, ${sum('summaries')} for summaries).`,
  )
}
reportRepeats('tool turns', [first, ...rounds.map(({ mine }) => mine)])
reportRepeats('text turns', [await play(ours, { session: 'talking', text: MESSAGE, turns: 500 })])
for (const child of [ours, bare, server]) child.disconnect()
