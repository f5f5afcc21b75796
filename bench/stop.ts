// From a Stop leaving its client to the step's abort signal, on servers that are busy with other turns. And a takeover.
import type { ChildProcess } from 'node:child_process'
import { on } from 'node:events'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { startPostgres } from '../test/support/postgres.ts'
import { programs } from '../test/support/programs.ts'
import { Connection } from './support/http.ts'
import { figure, launch, sharedNowMs, spread } from './support/measure.ts'
import type { NodeReport } from './support/node.ts'

const STOPS = 500

async function startNode(options: object): Promise<{ child: ChildProcess; connection: Connection }> {
  const { child, answer } = await launch<{ url: string }>(
    join(import.meta.dirname, 'support/node.ts'),
    JSON.stringify(options),
  )
  const connection = await Connection.open(answer.url)
  connection.socket.on('error', () => {})
  return { child, connection }
}

type BenchNode = Awaited<ReturnType<typeof startNode>>

async function nextReport(child: ChildProcess): Promise<NodeReport | undefined> {
  for await (const [report] of on(child, 'message')) return report
  return undefined
}

async function hang({ child, connection }: BenchNode, sessionId: string): Promise<void> {
  await Promise.all([
    nextReport(child),
    connection.post(`/sessions/${sessionId}/messages`, { text: 'hang', now: true }),
  ])
}

async function measureStops(owner: BenchNode, receiver: BenchNode): Promise<number[]> {
  const delays: number[] = []
  await sleep(2000)
  for (let stop = 0; stop < STOPS; stop++) {
    await hang(owner, `s${stop}`)
    await sleep(10 * Math.random())
    const sentMs = sharedNowMs()
    const [report] = await Promise.all([
      nextReport(owner.child),
      receiver.connection.post(`/sessions/s${stop}/messages`, { text: 'stop' }),
    ])
    if (report && 'atMs' in report) delays.push(report.atMs - sentMs)
  }
  return delays
}

const alone = await startNode({ busySessions: 100 })
console.log(`One server, beside 1,000 turns/s: ${spread(await measureStops(alone, alone))}`)
alone.child.disconnect()

if (programs.initdb) {
  const postgres = await startPostgres()
  try {
    const options = { url: await postgres.newDatabase(), busySessions: 10 }
    const [owner, other] = [await startNode(options), await startNode(options)]
    console.log(`Across two servers, beside 200 turns/s: ${spread(await measureStops(owner, other))}`)
    await hang(owner, 'orphan')
    const killedMs = sharedNowMs()
    owner.child.kill('SIGKILL')
    await nextReport(other.child)
    console.log(`After kill -9, the other server carried on in ${figure((sharedNowMs() - killedMs) / 1000, 1)} s`)
    other.child.disconnect()
  } finally {
    await postgres.stop()
  }
}
