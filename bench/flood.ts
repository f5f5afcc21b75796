// One participant floods a `turnwise serve` that has a heap of 512 MB, while another session is stopped again and again.
// `node bench/flood.ts tables` runs only the kinds that have that word.
import { type ChildProcess, fork } from 'node:child_process'
import { once } from 'node:events'
import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Usage } from './support/flood-agent.ts'
import { FLOODS, type Outcome } from './support/floods.ts'
import { Connection, TOKEN } from './support/http.ts'
import { ask, figure, launch, scratchDir, spread } from './support/measure.ts'

const BIN = join(import.meta.dirname, '../dist/bin.js')
const CONFIG = { addenda: { enabled: true }, questions: { dir: 'questions' }, server: { logLevel: 'silent' } }
const STOPS_AT_LEAST = 200

interface Server {
  child: ChildProcess
  url: string
  dir: string
}

const megabytes = (bytes: number): string => `${figure(bytes / 1e6)} MB`

async function serve(dir: string): Promise<Server> {
  writeFileSync(join(dir, 'turnwise.json'), JSON.stringify(CONFIG))
  const child = fork(BIN, ['serve', '--port', '0', '--agent', join(import.meta.dirname, 'support/flood-agent.ts')], {
    cwd: dir,
    env: { ...process.env, TURNWISE_TOKEN: TOKEN },
    execArgv: ['--max-old-space-size=512', '--no-warnings'],
    stdio: ['ignore', 'pipe', 'ignore', 'ipc'],
  })
  for await (const output of child.stdout ?? []) {
    const url = /http:\/\/[\d.:]+/.exec(String(output))?.[0]
    if (url) return { child, url, dir }
  }
  throw new Error('The server did not start.')
}

/** The first reply with addenda loads their code, which is no part of a flood. */
async function warmedUp(): Promise<Server> {
  const server = await serve(scratchDir())
  await flood(server, 'long texts', 1, 'warm-up')
  await ask(server.child, 'usage')
  return server
}

async function kill({ child }: Server): Promise<void> {
  if (child.kill('SIGKILL')) await once(child, 'exit')
}

async function flood({ url, dir }: Server, kind: string, count: number, sessionId = 'flooded'): Promise<Outcome> {
  const script = join(import.meta.dirname, 'support/floods.ts')
  const { child, answer } = await launch<Outcome>(script, kind, String(count), JSON.stringify({ url, dir, sessionId }))
  child.kill()
  return answer
}

async function connect(url: string): Promise<Connection> {
  const connection = await Connection.open(url)
  connection.socket.on('error', () => {})
  return connection
}

/** Each stop is sent when it is due, whatever became of the last, so that a long block counts for all that it delays. */
async function stopsDuring(work: Promise<unknown>, { url }: Server): Promise<number[]> {
  const idle: Connection[] = []
  const timeStop = async (index: number): Promise<number> => {
    const connection = idle.pop() ?? (await connect(url))
    await connection.post(`/sessions/other-${index}/messages`, { text: 'hang', now: true })
    const dueMs = performance.now() + 200
    await sleep(200)
    await connection.post(`/sessions/other-${index}/stop`, {})
    idle.push(connection)
    return performance.now() - dueMs
  }
  let isOver = false
  void work.finally(() => {
    isOver = true
  })
  const stops: Promise<number>[] = []
  for (; !isOver || stops.length < STOPS_AT_LEAST; await sleep(10)) stops.push(timeStop(stops.length))
  const delays = await Promise.all(stops)
  for (const { socket } of idle) socket.destroy()
  return delays
}

async function measureWorst(kind: string, count: number): Promise<void> {
  const server = await warmedUp()
  const flooding = flood(server, kind, count)
  const died = once(server.child, 'exit').then(() => undefined)
  const delays = await Promise.race([stopsDuring(flooding, server).catch(() => died), died])
  if (!delays) throw new Error(`The server died of ${kind}.`)
  const { statuses, longestRefusal } = await flooding
  const { peakBytes, longestBlockMs } = await ask<Usage>(server.child, 'usage')
  await kill(server)
  await kill(await serve(server.dir))
  const answers = Object.entries(statuses).map(([status, times]) => `${times} × ${status}`)
  console.log(`${figure(count)} ${kind}: a stop takes ${spread(delays)}`)
  console.log(`  At most ${megabytes(peakBytes)}, and ${figure(longestBlockMs)} ms of CPU without a break`)
  console.log(`  Answers: ${answers.join(', ')}. The longest refusal has ${figure(longestRefusal)} characters`)
}

async function usageOf(kind: string, count: number): Promise<Usage> {
  const server = await warmedUp()
  await flood(server, kind, count)
  const usage = await ask<Usage>(server.child, 'usage')
  await kill(server)
  return usage
}

async function measureGrowth(kind: string, count: number): Promise<void> {
  const [tenth, whole] = [await usageOf(kind, count / 10), await usageOf(kind, count)]
  const ratio = (key: keyof Usage): string => figure(whole[key] / tenth[key], 1)
  console.log(
    `  ${figure(count)} against a tenth: ${ratio('cpuMs')} times the CPU (${figure(whole.cpuMs)} ms), ` +
      `${ratio('peakBytes')} times the memory (it grew by ${megabytes(whole.grewBytes)} and ${megabytes(tenth.grewBytes)})`,
  )
}

// Each server and each sender is cleaned up at the exit.
process.setMaxListeners(0)
for (const [kind, { worst, within }] of Object.entries(FLOODS)) {
  if (!kind.includes(process.argv[2] ?? '')) continue
  await measureWorst(kind, worst)
  if (within) await measureGrowth(kind, within)
}
