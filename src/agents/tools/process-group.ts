import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process'
import type { Enclosure } from '../../sandbox/enclosure.ts'

/**
 * Reads a process id, waits for its input to close, and then ends that process's group: TERM, and KILL after 2 s.
 * The kernel closes the input when we die, so this holds after `kill -9` too. Where `pkill` can go by session, it
 * also reaches programs that move to a group of their own, as `timeout` does.
 *
 * A sandbox with a lifeline sends TERM itself, to daemons too. With an argument, this only makes sure of its end.
 */
const GUARD = `
read -r leader || exit 0
read -r _
signal() { pkill "-$1" -s "$leader" || kill "-$1" "-$leader"; }
if [ "$1" ]; then signal() { kill -0 "-$leader"; }; fi
signal TERM || exit 0
for pause in 0.1 0.4 0.5 1; do sleep "$pause"; signal 0 || exit 0; done
kill -KILL "-$leader"
signal KILL
exit 0`

export interface ProcessGroup {
  /** It emits `error` if the program cannot be started. */
  child: ChildProcessWithoutNullStreams
  /** Ends the program and all that it started, and resolves once they are gone. It may be called again. */
  end(): Promise<void>
}

/**
 * Starts a program in a process group of its own, which outlives neither the program nor this process. It releases the
 * enclosure when they are gone.
 */
export function spawnGroup({ program, args, cwd, env, hasLifeline, exposed, release }: Enclosure): ProcessGroup {
  const guard = spawn('/bin/sh', ['-c', GUARD, 'guard', hasLifeline ? 'lifeline' : ''], {
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore'],
    env: { PATH: '/usr/bin:/bin:/run/current-system/sw/bin' },
  })
  const guardDidItsJob = new Promise<boolean>((resolve) => {
    guard.once('exit', (code) => resolve(code === 0)).once('error', () => resolve(false))
  })
  guard.stdin.on('error', () => {})

  let child: ChildProcessWithoutNullStreams
  try {
    const stdio = Array<'pipe'>(hasLifeline ? 4 : 3).fill('pipe')
    child = spawn(program, args, { cwd, env, stdio, detached: true })
  } catch (error) {
    guard.stdin.end()
    release()
    throw error
  }
  if (child.pid !== undefined) guard.stdin.write(`${child.pid}\n`)

  async function endOnce(): Promise<void> {
    child.stdio[3]?.destroy()
    guard.stdin.end()
    if (!(await guardDidItsJob)) killUnguarded(child)
    release()
  }
  let ending: Promise<void> | undefined
  const end = (): Promise<void> => (ending ??= endOnce())
  child.once('exit', end).once('error', end)
  exposed.addEventListener('abort', end)
  return { child, end }
}

function killUnguarded(child: ChildProcessWithoutNullStreams): void {
  try {
    if (child.pid !== undefined) process.kill(-child.pid, 'SIGKILL')
  } catch {
    // The group is gone already, or this system has no groups.
    child.kill('SIGKILL')
  }
}
