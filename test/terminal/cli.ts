import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { onTestFinished } from 'vitest'
import { tempDir } from '../support/runtime.ts'
import { BIN, cleanEnv } from '../support/server.ts'

interface Where {
  url?: string
  dir?: string
  env?: NodeJS.ProcessEnv
}

/** The real command, in a process that is killed when the test ends. */
export function start(args: string[], { url, dir = tempDir(), env }: Where = {}) {
  const child = spawn(process.execPath, [BIN, ...args], { cwd: dir, env: cleanEnv({ TURNWISE_URL: url, ...env }) })
  const output = { stdout: '', stderr: '' }
  for (const name of ['stdout', 'stderr'] as const) {
    child[name].setEncoding('utf8').on('data', (chunk) => {
      output[name] += chunk
    })
  }
  const done = once(child, 'close').then(([code]) => ({ code, ...output }))
  onTestFinished(async () => {
    child.kill('SIGKILL')
    await done
  })
  return { child, output, done }
}

export function run(args: string[], where: Where & { input?: string } = {}) {
  const { child, done } = start(args, where)
  child.stdin.on('error', () => {}).end(where.input)
  return done
}

export function isRunning(pid: number) {
  try {
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
