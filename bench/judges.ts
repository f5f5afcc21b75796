// CPU time of each judge on usual messages and on the worst of the largest ones, and the time to import them.
import { execFileSync } from 'node:child_process'
import { existsSync } from 'node:fs'
import { judgePause, judgeRelation, judgeStop } from '../src/judges/index.ts'

const PLAN = 'email the quarterly report to alice'
const USUAL = [
  'stop, use the staging list instead',
  'can you have a look at why the build is red?',
  'yes, that works for me',
  'What is the weather like in Lisbon this weekend?',
  'no, send it to bob',
  'I tried that yesterday and it failed with the same error, so it is probably something in the config',
]
const REPEATED = [
  'a',
  ' ',
  '\n',
  'stop ',
  'yes ',
  'that is ',
  'find a hotel. ',
  'ok\n',
  '"',
  '`',
  '“',
  '@',
  '<@',
  'a-',
  '. ',
  '停',
  'é',
  'ﷺ',
  '🛑',
  'i want ',
  'sorry, ',
  'continue ',
  'cancel it, ',
  'wait ',
  '继续',
]
/** Just under each length at which a judge stops reading, and the largest message. */
const LENGTHS = [119, 599, 999, 256 * 1024]
const HOSTILE = REPEATED.flatMap((piece) => LENGTHS.map((length) => piece.repeat(length / piece.length)))

const earlier = Array.from({ length: 99 }, (_, index) => ({
  at: index * 9000,
  author: index % 3 ? 'ann' : 'bob',
  text: USUAL[index % USUAL.length] ?? '',
}))
const JUDGES: Record<string, (text: string) => unknown> = {
  stop: judgeStop,
  relation: (text) => judgeRelation(PLAN, text),
  pause: (text) => judgePause([...earlier, { at: 900_000, author: 'ann', text }]),
}

function cpuMs(runs: number, work: (run: number) => unknown): number {
  const start = process.cpuUsage()
  for (let run = 0; run < runs; run++) work(run)
  const { user, system } = process.cpuUsage(start)
  return (user + system) / 1000 / runs
}

for (const [name, judge] of Object.entries(JUDGES)) {
  const usual = (): number => cpuMs(6000, (run) => judge(USUAL[run % USUAL.length] ?? ''))
  const usualMs = Math.min(usual(), usual())
  const worstMs = Math.max(
    ...HOSTILE.map((text) =>
      Math.min(
        cpuMs(5, () => judge(text)),
        cpuMs(5, () => judge(text)),
      ),
    ),
  )
  console.log(
    `${name.padEnd(9)} usual ${usualMs.toFixed(3)} ms (target 0.1), worst ${worstMs.toFixed(2)} ms (target 5)`,
  )
}

const built = new URL('../dist/judges.js', import.meta.url)
if (existsSync(built)) {
  const script = `
    const [start, cpu] = [performance.now(), process.cpuUsage()]
    await import(${JSON.stringify(built)})
    const { user, system } = process.cpuUsage(cpu)
    console.log(JSON.stringify({ wallMs: performance.now() - start, cpuMs: (user + system) / 1000 }))`
  const run = (): { wallMs: number; cpuMs: number } =>
    JSON.parse(String(execFileSync(process.execPath, ['--input-type=module', '-e', script])))
  const median = Array.from({ length: 7 }, run).sort((a, b) => a.wallMs - b.wallMs)[3]
  console.log(`import    ${median?.wallMs.toFixed(1)} ms (target 30), ${median?.cpuMs.toFixed(1)} ms of CPU`)
} else console.log('import    not measured: run "npm run build" first')
