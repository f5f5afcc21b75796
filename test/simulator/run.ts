import { once } from 'node:events'
import { existsSync, readFileSync, renameSync, writeFileSync } from 'node:fs'
import { inspect, parseArgs } from 'node:util'
import { Worker } from 'node:worker_threads'
import { type Plan, planOf } from './plan.ts'
import type { Report, Settings } from './seed-worker.ts'

const USAGE = `Usage: node test/simulator/run.ts [options]
  --seeds N        How many seeds to play (default: 1000)
  --from K         The first of them (default: 0)
  --jobs N         How many to play at once (default: 1)
  --only PART      Only those whose plan has this part, such as chat, wakes or isCluster
  --progress FILE  Keeps the progress in this file, and goes on from there if it exists
  --story          Prints all that happened in each seed`

const PROGRESS_EVERY_MS = 30_000
/** A seed takes milliseconds, so one that takes this long will never end. */
const HANG_MS = 120_000

/** All that is known of the seeds before `next`. */
interface Progress {
  /** Which seeds it is about. */
  range: string
  next: number
  counts: Record<string, number>
  cpuSeconds: number
  failures: string[]
}

function refuse(why: string): never {
  console.error(`${why}\n\n${USAGE}`)
  process.exit(2)
}

function readArguments() {
  const text = { type: 'string' } as const
  const options = {
    seeds: text,
    from: text,
    jobs: text,
    only: text,
    progress: text,
    story: { type: 'boolean' },
  } as const
  try {
    return parseArgs({ options }).values
  } catch (error) {
    return refuse((error as Error).message)
  }
}

function readNumber(name: string, text: string, least: number): number {
  const value = /^\d{1,9}$/.test(text) ? Number(text) : -1
  return value >= least ? value : refuse(`--${name} takes a whole number from ${least} to 999999999, not "${text}".`)
}

const args = readArguments()
const from = readNumber('from', args.from ?? '0', 0)
const end = from + readNumber('seeds', args.seeds ?? '1000', 1)
const jobs = readNumber('jobs', args.jobs ?? '1', 1)
if (args.only !== undefined && !Object.hasOwn(planOf(0), args.only))
  refuse(`A plan has no "${args.only}". It has ${Object.keys(planOf(0)).join(', ')}.`)
const settings: Settings = { only: args.only as keyof Plan | undefined, tellsStory: args.story === true }

function readProgress(file: string | undefined): Progress {
  const range = `${from} to ${end - 1}${args.only ? ` with ${args.only}` : ''}`
  if (!file || !existsSync(file))
    return { range, next: from, counts: { seeds: 0, failed: 0 }, cpuSeconds: 0, failures: [] }
  try {
    const saved: Progress = JSON.parse(readFileSync(file, 'utf8'))
    if (saved.range === range) return saved
  } catch {}
  return refuse(`${file} is not the progress of the seeds ${range}. Name another file.`)
}

const progress = readProgress(args.progress)
const earlierCpuSeconds = progress.cpuSeconds
/** The reports that wait for an earlier seed's, so that the output is the same for any number of jobs. */
const early = new Map<number, Report>()
let unplayed = progress.next

function record(seed: number, report: Report): void {
  early.set(seed, report)
  for (let next = early.get(progress.next); next; next = early.get(++progress.next)) {
    early.delete(progress.next)
    const counts = { ...next.counts, failed: Math.min(1, next.failures.length) }
    for (const [name, count] of Object.entries(counts)) progress.counts[name] = (progress.counts[name] ?? 0) + count
    const failures = next.failures.map((failure) => `seed ${progress.next}, ${failure}`)
    progress.failures.push(...failures)
    for (const line of next.story ? [next.story, ...failures] : failures) console.log(line)
  }
}

function saveProgress(): void {
  const { user, system } = process.cpuUsage()
  progress.cpuSeconds = earlierCpuSeconds + (user + system) / 1e6
  if (!args.progress) return
  writeFileSync(`${args.progress}.new`, JSON.stringify(progress, null, 2))
  renameSync(`${args.progress}.new`, args.progress)
}

/** Nearly all that a seed makes is garbage by its end, and a young generation that holds it all is cheap to sweep. */
const newWorker = (): Worker =>
  new Worker(new URL('./seed-worker.ts', import.meta.url), {
    workerData: settings,
    resourceLimits: { maxYoungGenerationSizeMb: 192 },
  })

/** A seed that throws or hangs fails alone, and a new worker goes on with the rest. */
async function playSeeds(): Promise<void> {
  let worker = newWorker()
  while (unplayed < end) {
    const seed = unplayed++
    const watchdog = setTimeout(() => worker.emit('error', new Error('It does not end.')), HANG_MS)
    try {
      worker.postMessage(seed)
      const [report] = await once(worker, 'message')
      record(seed, report)
    } catch (error) {
      record(seed, { counts: { seeds: 1 }, failures: [`which could not be played: ${inspect(error)}`] })
      await worker.terminate()
      worker = newWorker()
    } finally {
      clearTimeout(watchdog)
    }
  }
  await worker.terminate()
}

let nextBefore = progress.next
const reporting = setInterval(() => {
  saveProgress()
  const perSecond = (progress.next - nextBefore) / (PROGRESS_EVERY_MS / 1000)
  const left = perSecond > 0 ? `${Math.ceil((end - progress.next) / perSecond / 60)} min left` : 'stalled'
  const done = `${progress.next - from} of ${end - from} seeds, ${progress.counts.failed} failed`
  console.error(`${done}, ${Math.round(perSecond)} a second, ${left}`)
  nextBefore = progress.next
}, PROGRESS_EVERY_MS)
for (const signal of ['SIGINT', 'SIGTERM'] as const) {
  process.once(signal, () => {
    saveProgress()
    console.error(`Stopped before seed ${progress.next}.`)
    process.kill(process.pid, signal)
  })
}

saveProgress()
for (const failure of progress.failures) console.log(failure)
await Promise.all(Array.from({ length: Math.min(jobs, end - unplayed) }, playSeeds))
clearInterval(reporting)
saveProgress()

const counts = Object.entries(progress.counts).map(([name, count]) => `${count} ${name}`)
console.log(`${counts.join(', ')}, in ${progress.cpuSeconds.toFixed(1)} s of CPU time`)
if (progress.failures.length > 0) {
  if (!args.story) console.log('To see all that happened in a seed, pass --from SEED --seeds 1 --story.')
  process.exitCode = 1
}
