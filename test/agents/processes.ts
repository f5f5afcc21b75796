import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { hostPid } from '../sandbox/processes.ts'

/** A command whose grandchild ignores TERM, notes its id, and would write a file after a minute. */
export const STUBBORN = `sh -c 'trap "" TERM; echo $$ > pid; sleep 60; touch late'`

export async function pidIn(dir: string) {
  const file = join(dir, 'pid')
  await expect.poll(() => existsSync(file) && readFileSync(file, 'utf8')).toMatch(/^\d+\n/)
  return hostPid(dir, Number(readFileSync(file, 'utf8')))
}

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0)
    // In a container nobody may collect a dead orphan.
    return !(existsSync('/proc/self') && /\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8')))
  } catch {
    return false
  }
}

export const ended = (pid: number) => expect.poll(() => isAlive(pid)).toBe(false)
