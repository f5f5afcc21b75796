// Checkpoints of a repository with 50,000 files of 1 KB, in 2,500 folders.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { monitorEventLoopDelay } from 'node:perf_hooks'
import { CheckpointsUnavailable, openCheckpoints } from '../src/checkpoints/index.ts'
import { figure, median, scratchDir, times } from './support/measure.ts'

const FILES = 50_000
const workdir = scratchDir()
const dir = join(workdir, '.turnwise', 'checkpoints')
const pathOf = (at: number): string =>
  join(workdir, `package-${Math.floor(at / 1000)}`, `part-${Math.floor(at / 20)}`, `file-${at}.ts`)

for (let at = 0; at < FILES; at++) {
  if (at % 20 === 0) mkdirSync(join(pathOf(at), '..'), { recursive: true })
  writeFileSync(pathOf(at), `export const value = ${at}\n`.repeat(40))
}
mkdirSync(join(workdir, 'node_modules'))
writeFileSync(join(workdir, 'node_modules', 'ignored.js'), '')
writeFileSync(join(workdir, '.gitignore'), `node_modules/\n${times(40, (at) => `*.out${at}\n`).join('')}`)
execFileSync('git', ['init', '--quiet'], { cwd: workdir })
const files = execFileSync('git', ['ls-files', '--others', '--exclude-standard'], { cwd: workdir, maxBuffer: 2 ** 26 })
execFileSync('git', ['update-index', '--add', '--info-only', '--stdin'], { cwd: workdir, input: files })

async function timed<Value>(what: string, work: () => Promise<Value>): Promise<Value> {
  const startMs = performance.now()
  const value = await work()
  console.log(`${what}: ${figure(performance.now() - startMs)} ms`)
  return value
}

const delay = monitorEventLoopDelay({ resolution: 1 })
delay.enable()
let checkpoints = openCheckpoints({ workdir, dir })
const first = await timed(`The first checkpoint of ${figure(FILES)} files`, () => checkpoints.take('a', 'first'))
await timed('Pruning', () => checkpoints.prune())

const durations: number[] = []
for (let round = 0; round < 15; round++) {
  const startMs = performance.now()
  if ((await checkpoints.take('a', `turn ${round}`)) !== first) throw new Error('An unchanged folder got a new id.')
  durations.push(performance.now() - startMs)
}
console.log(
  `Unchanged: p50 ${figure(median(durations))} ms, at most ${figure(Math.max(...durations))} ms, over ${durations.length}`,
)

for (let at = 0; at < FILES; at += FILES / 10) writeFileSync(pathOf(at), 'changed\n')
const second = await timed('With 10 files changed', () => checkpoints.take('b', 'second'))
const { total } = await timed('Their diffs', () => checkpoints.changes(first, second))
if (total !== 10) throw new Error(`${total} files were seen to change, not 10.`)
const { token } = await timed('A preview', () => checkpoints.previewRestore(first))
await timed('The restore', () => checkpoints.restore(first, { expected: token, owner: 'b' }))
await timed('Forgetting a session', () => checkpoints.forget('b'))
await checkpoints.take('a', 'last')
await checkpoints.close()

checkpoints = openCheckpoints({ workdir, dir })
await timed('The first checkpoint after a restart', () => checkpoints.take('a', 'restarted'))
await checkpoints.close()

checkpoints = openCheckpoints({ workdir, dir: scratchDir(), limits: { files: FILES - 1 } })
for (const what of ['Refusing a folder with too many files', 'Refusing it again'])
  if (
    !((await timed(what, () => checkpoints.take('a', 'a').catch((error) => error))) instanceof CheckpointsUnavailable)
  )
    throw new Error('The folder was not refused.')
console.log(`The event loop's longest wait: ${figure(delay.max / 1e6)} ms`)
