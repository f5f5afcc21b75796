import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished } from 'vitest'
import { type AcpOptions, acpAgent } from '../../src/agents/acp/index.ts'
import { createRuntime, type Runtime } from '../../src/index.ts'
import { silentLogger } from '../../src/runtime/log.ts'
import { memoryStore } from '../../src/testing/index.ts'
import { hostPid } from '../sandbox/processes.ts'
import { tempDir } from '../support/runtime.ts'

export const STUB = [process.execPath, join(import.meta.dirname, 'stub-agent.ts')]

/** A zombie has ended, though nobody has collected it. */
export const isAlive = (pid: number) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'state=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim())

const readIfThere = (path: string) => (existsSync(path) ? readFileSync(path, 'utf8') : '')

/** Waits until a command has written its process id to this file. */
export async function pidIn(dir: string, file = 'command.pid') {
  const read = () => Number(readIfThere(join(dir, file)))
  await expect.poll(read, { timeout: 90_000 }).toBeGreaterThan(0)
  return hostPid(dir, read())
}

/** What the stub agent has been sent. */
export const logIn = (dir: string, method: string) =>
  readIfThere(join(dir, 'log.jsonl'))
    .split('\n')
    .slice(0, -1)
    .map((line) => JSON.parse(line))
    .filter((entry) => entry.method === method)
    .map((entry) => ({ ...entry, pid: hostPid(dir, entry.ownPid, entry.started) }))

export function driverOf(runtime: Runtime, sessionId = 's') {
  const view = () => runtime.view(sessionId)
  const send = (text: string, more = {}) => runtime.send(sessionId, { text, now: true, ...more })
  async function settled() {
    await runtime.settled(sessionId)
    const { turns, actions, status } = await view()
    return { ...turns.at(-1), action: actions.at(-1), actionId: actions.at(-1)?.id ?? '', status }
  }
  const say = (text: string, more = {}) => send(text, more).then(settled)
  const written = (text: string) => expect.poll(async () => (await view()).turns.at(-1)?.text).toBe(text)
  return { view, send, settled, say, written }
}

export async function acpRuntime({ command = STUB, workdir = tempDir(), ...options }: Partial<AcpOptions> = {}) {
  const agent = await acpAgent({ command, workdir, ...options })
  const logged: object[] = []
  const logger = { ...silentLogger, warn: (fields: object) => void logged.push(fields) }
  const runtime = await createRuntime({ agent, logger, store: memoryStore(), config: { undo: { window: '10ms' } } })
  onTestFinished(() => runtime.close())
  return { runtime, workdir, logged, log: (method: string) => logIn(workdir, method), ...driverOf(runtime) }
}
