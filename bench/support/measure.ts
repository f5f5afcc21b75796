import { type ChildProcess, fork, type Serializable } from 'node:child_process'
import { once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'

export const MESSAGE = 'Could you check the report?'
export const REPLY = 'Yes, the report looks fine.'

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))] ?? Number.NaN
}

export const median = (values: readonly number[]): number => percentile(values, 0.5)

export const figure = (value: number, digits = 0): string =>
  value.toLocaleString('en', { minimumFractionDigits: digits, maximumFractionDigits: digits })

export const spread = (values: readonly number[]): string =>
  `p50 ${figure(median(values), 1)} ms, p99 ${figure(percentile(values, 0.99), 1)} ms, over ${figure(values.length)}`

/** A time that processes on one machine can compare, in milliseconds. */
export const sharedNowMs = (): number => Number(process.hrtime.bigint()) / 1e6

/** A folder that is removed when the process ends. */
export function scratchDir(): string {
  const dir = mkdtempSync(join(tmpdir(), 'turnwise-bench-'))
  process.once('exit', () => rmSync(dir, { recursive: true, force: true }))
  return dir
}

/** Runs a script in a process of its own, which ends with this one, and gives its first message. */
export async function launch<Answer>(
  script: string,
  ...args: string[]
): Promise<{ child: ChildProcess; answer: Answer }> {
  const child = fork(script, args, { execArgv: ['--no-warnings'] })
  process.once('exit', () => child.kill('SIGKILL'))
  return { child, answer: await nextAnswer(child) }
}

export function ask<Answer>(child: ChildProcess, message: Serializable): Promise<Answer> {
  child.send(message)
  return nextAnswer(child)
}

async function nextAnswer<Answer>(child: ChildProcess): Promise<Answer> {
  const answered = new AbortController()
  const { signal } = answered
  const [answer] = await Promise.race([
    once(child, 'message', { signal }),
    once(child, 'exit', { signal }).then(() => []),
  ])
  answered.abort()
  if (answer === undefined) throw new Error(`${child.spawnargs.slice(2).join(' ')} ended without an answer.`)
  return answer
}

export const times = <Value>(count: number, make: (index: number) => Value): Value[] =>
  Array.from({ length: count }, (_, index) => make(index))
