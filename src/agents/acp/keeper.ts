/** What the keeper tells its parent: that it has looked as asked, or how the agent ended. */
export type KeeperReport = { looked: true } | { ended: string }

/**
 * The program of a small process that stands between us and the agent. When either is gone, even by `kill -9`, it ends
 * the agent and everything below it. Agents give each command a process group of its own, so one signal is not enough.
 *
 * It is passed to Node as source text, so it may use nothing from outside its own body.
 */
export function keep(): void {
  const { execFileSync, spawn } = process.getBuiltinModule('node:child_process')
  const { readdirSync, readFileSync } = process.getBuiltinModule('node:fs')
  const LOOK_EVERY_MS = 1000
  const KILL_AFTER_MS = 2000
  const CHECK_EVERY_MS = 25

  const [program = '', ...args] = process.argv.slice(1)
  const agent = spawn(program, args, { stdio: 'inherit', detached: true })
  let groups = new Set(agent.pid ? [agent.pid] : [])
  let isEnding = false

  /** Each process as "pid state parent group". */
  function processLines(): string[] {
    if (process.platform !== 'linux') {
      return execFileSync('ps', ['-Ao', 'pid=,state=,ppid=,pgid='], { encoding: 'utf8' }).trim().split('\n')
    }
    return readdirSync('/proc').flatMap((pid) => {
      try {
        return /^\d+$/.test(pid) ? [readFileSync(`/proc/${pid}/stat`, 'utf8').replace(/\(.*\)/s, '')] : []
      } catch {
        return []
      }
    })
  }

  /** Notes the groups below the agent while their parents still show whose they are, and drops the empty ones. */
  function look(): void {
    const alive = processLines()
      .map((line) => line.trim().split(/\s+/, 4))
      .filter(([, state]) => !state?.startsWith('Z'))
      .map(([pid, , parent, group]) => ({ pid: Number(pid), parent: Number(parent), group: Number(group) }))
    const members = new Set(alive.filter(({ group }) => groups.has(group)))
    for (const member of members) for (const other of alive) if (other.parent === member.pid) members.add(other)
    groups = new Set([...members].map(({ group }) => group))
  }

  function signalAll(signal: NodeJS.Signals): void {
    for (const group of groups) {
      try {
        process.kill(-group, signal)
      } catch {
        // It has ended since the last look.
      }
    }
  }

  function end(): void {
    if (isEnding) return
    isEnding = true
    look()
    signalAll('SIGTERM')
    const killAtMs = performance.now() + KILL_AFTER_MS
    setInterval(() => {
      look()
      if (groups.size > 0 && performance.now() < killAtMs) return
      signalAll('SIGKILL')
      process.exit()
    }, CHECK_EVERY_MS)
  }

  function tell(report: KeeperReport): void {
    if (process.connected) process.send?.(report, () => {})
  }

  function agentEnded(how: string): void {
    tell({ ended: how })
    end()
  }

  agent.on('error', (error) => agentEnded(`could not be started (${error.message})`))
  agent.on('exit', (code, signal) => agentEnded(signal ? `was ended by ${signal}` : `exited with code ${code}`))
  process.on('message', (order) => {
    if (order === 'end') return end()
    look()
    tell({ looked: true })
  })
  for (const event of ['disconnect', 'SIGTERM', 'SIGINT', 'SIGHUP']) process.on(event, end)
  setInterval(look, LOOK_EVERY_MS)
  if (!process.connected) end()
}
