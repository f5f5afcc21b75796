// Measures what a real model's second opinion changes on the held-back rows. Only doubtful rows reach it, as in a runtime.
import { parseConfig } from '../../src/config/index.ts'
import { type Judgement, Provisional } from '../../src/runtime/agent/judges.ts'
import { systemClock } from '../../src/runtime/clock.ts'
import { judgesFor } from '../../src/setup/judges.ts'
import { exitWith, hashOf, PLANS_OF_AGENTS, readData } from './data.ts'

/** Far more than a runtime allows, so that the figures show the model's judgement and not the machine's speed. */
const LIMIT_MS = 300_000
const DEFAULT_SAMPLE = 40

const [folder, name, baseUrl, sample = DEFAULT_SAMPLE] = process.argv.slice(2)
if (!folder || !name)
  exitWith('Usage: node scripts/judges/second-opinion.ts DATA_FOLDER MODEL [BASE_URL] [SAMPLE_SIZE]')
const { talk, utterances, corrections } = readData(folder)
const config = parseConfig({ model: { name, baseUrl, idleTimeout: `${LIMIT_MS}ms` } })
const judges = await judgesFor(config)
const waitsMs: number[] = []
/** An hour passes between questions, so that one failure doesn't keep the model from the rows after it. */
const clock = { ...systemClock, elapsed: (): number => systemClock.elapsed() + waitsMs.length * 3_600_000 }

const findingOf = (judgement: Judgement<string>): string =>
  typeof judgement === 'string' ? judgement : judgement.finding

/** Counts the rows whose finding is one of `counted`, without the model and with it. */
async function compare<Row>(
  title: string,
  rows: Row[],
  judge: (row: Row) => Judgement<string> | PromiseLike<Judgement<string>>,
  counted: string[],
): Promise<void> {
  const counts = { local: 0, backed: 0, asked: 0, unanswered: 0 }
  for (const row of rows) {
    const local = await judge(row)
    let backed = local
    if (local instanceof Provisional) {
      const startMs = performance.now()
      const signal = new AbortController().signal
      backed = await local.review({ clock, limitMs: LIMIT_MS, signal, isReplying: false })
      waitsMs.push(performance.now() - startMs)
      counts.asked++
      if (typeof backed !== 'string' && !backed.basis.startsWith('the model says')) counts.unanswered++
    }
    if (counted.includes(findingOf(local))) counts.local++
    if (counted.includes(findingOf(backed))) counts.backed++
  }
  console.log(
    `  ${title.padEnd(28)} of ${rows.length}: ${counts.local} alone, ${counts.backed} with the model; asked about ${counts.asked}, no opinion on ${counts.unanswered}`,
  )
}

const sampleOf = <Row>(rows: Row[]): Row[] =>
  rows.toSorted((a, b) => hashOf(JSON.stringify(a)) - hashOf(JSON.stringify(b))).slice(0, Number(sample))

const FIRES = ['stop', 'redirect']
const LETS_GO = ['assent', 'unrelated']
const stop = ({ text }: { text: string }): ReturnType<typeof judges.stop> => judges.stop(text)
const toAgent = ({ text }: { text: string }): ReturnType<typeof judges.relation> =>
  judges.relation(PLANS_OF_AGENTS[0], text)
const toPlan = ({ plan, reply }: { plan: string; reply: string }): ReturnType<typeof judges.relation> =>
  judges.relation(plan, reply)
const labelled = (...labels: string[]): typeof talk.heldBack =>
  talk.heldBack.filter(({ label }) => labels.includes(label))
const english = utterances.heldBack.filter(({ lang }) => lang === 'en')

console.log('Talk to working agents')
await compare('Stops caught', labelled('stop'), stop, FIRES)
await compare('Needless stops', labelled('go', 'other'), stop, FIRES)
await compare('Go-aheads known', labelled('go'), toAgent, ['assent'])
await compare('Corrections let through', labelled('correction'), toAgent, LETS_GO)
console.log('Voice assistants and bookings')
await compare(
  'English stops caught',
  english.filter(({ interrupt }) => interrupt),
  stop,
  FIRES,
)
await compare('Fires on hard requests', sampleOf(english.filter(({ hard }) => hard)), stop, FIRES)
await compare(
  'Corrections let through',
  sampleOf(corrections.heldBack.filter(({ relation }) => relation === 'change')),
  toPlan,
  LETS_GO,
)

waitsMs.sort((a, b) => a - b)
const late = waitsMs.filter((waitMs) => waitMs > config.limits.judgeTimeMs).length
const medianMs = waitsMs[Math.floor(waitsMs.length / 2)] ?? 0
console.log(`${waitsMs.length} questions, median ${(medianMs / 1000).toFixed(1)} s, ${late} over limits.judgeTime`)
