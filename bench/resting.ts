// What 100,000 resting sessions cost the built `turnwise serve`, with its defaults. It reads /proc, so it needs Linux.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { figure, scratchDir, times } from './support/measure.ts'
import { instantRuntime, storeAt, takeTurn } from './support/turnwise.ts'

const SESSIONS = 100_000
const AT_ONCE = 500
const IDLE_SECONDS = 10
const MS_PER_TICK = 10

const dir = scratchDir()
const runtime = await instantRuntime(storeAt({ dir }))
for (let first = 0; first < SESSIONS; first += AT_ONCE)
  await Promise.all(times(AT_ONCE, (index) => takeTurn(runtime, `session-${first + index}`)))
// Otherwise the server would begin by indexing them.
while ((await runtime.list({ search: 'report' })).indexing);
await runtime.close()

const startedMs = performance.now()
const args = [join(import.meta.dirname, '../dist/bin.js'), 'serve', '--agent', 'runbook', '--data', dir, '--port', '0']
const server = spawn(process.execPath, args, { cwd: dir, stdio: ['ignore', 'pipe', 'ignore'] })
await once(server.stdout, 'data')
const readyMs = performance.now() - startedMs

function cpuMs(): number {
  const [user = 0, system = 0] = readFileSync(`/proc/${server.pid}/stat`, 'utf8').split(' ').slice(13, 15).map(Number)
  return (user + system) * MS_PER_TICK
}

// V8 collects the start's garbage during the first half minute.
await sleep(30_000)
const before = cpuMs()
await sleep(IDLE_SECONDS * 1000)
const residentKb = Number(/VmRSS:\s+(\d+)/.exec(readFileSync(`/proc/${server.pid}/status`, 'utf8'))?.[1])
console.log(
  `Ready in ${figure(readyMs)} ms; ${figure(residentKb / 1024)} MB resident; ${cpuMs() - before} ms of CPU in ${IDLE_SECONDS} idle seconds`,
)
server.kill()
