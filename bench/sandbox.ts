// What the sandbox adds to a command: `true` from the call to its result, with a server's usual keys to hide.
import { execFileSync } from 'node:child_process'
import { mkdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { runCommand } from '../src/agents/tools/run-command.ts'
import type { SandboxInput } from '../src/config/sandbox.ts'
import { keepKeys } from '../src/sandbox/keys.ts'
import { DEFAULT_CONFIG_FILES } from '../src/sandbox/known-keys.ts'
import { sandboxIn } from '../src/sandbox/sandbox.ts'
import { figure, median, scratchDir, spread } from './support/measure.ts'

const ROUNDS = 100
const SETTINGS: Record<string, SandboxInput | undefined> = {
  Off: false,
  'Keys hidden': undefined,
  Confined: { hosts: ['registry.npmjs.org'] },
}

const workdir = scratchDir()
const at = (name: string): string => join(workdir, name)
execFileSync('git', ['init', '-q'], { cwd: workdir })
for (const folder of ['.turnwise', 'questions']) mkdirSync(at(folder))
writeFileSync(at('turnwise.yaml'), '')
keepKeys({ hidden: ['.turnwise', 'questions'].map(at), reserved: DEFAULT_CONFIG_FILES.map(at) })

const cases = Object.entries(SETTINGS).map(([name, setting]) => ({
  name,
  sandbox: sandboxIn(workdir, setting),
  timesMs: [] as number[],
}))
const fault = cases.at(-1)?.sandbox.fault
if (fault) throw new Error(fault)

// In turns, so that a change in the machine's load falls on all alike.
for (let round = 0; round < ROUNDS; round++) {
  for (const { sandbox, timesMs } of cases) {
    const options = { sandbox, signal: new AbortController().signal, mostChars: 1000, onOutput() {} }
    const startMs = performance.now()
    const { exitCode, output } = await runCommand('true', options)
    timesMs.push(performance.now() - startMs)
    if (exitCode !== 0) throw new Error(output)
  }
}
const offMs = median(cases[0]?.timesMs ?? [])
for (const { name, timesMs } of cases)
  console.log(`${name}: ${spread(timesMs)}; adds ${figure(median(timesMs) - offMs)} ms`)
