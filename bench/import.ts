// How long the built package takes to import, in a fresh process each time.
import { execFileSync } from 'node:child_process'
import { figure, median, times } from './support/measure.ts'

const script = "const started = performance.now(); await import('turnwise'); console.log(performance.now() - started)"
const durations = times(9, () =>
  Number(execFileSync(process.execPath, ['--input-type=module', '-e', script], { cwd: import.meta.dirname })),
)
console.log(`Importing the root: ${figure(median(durations), 1)} ms`)
