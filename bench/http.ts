// Messages accepted a second over HTTP, each committed before its answer, against a handler that does nothing.
import { join } from 'node:path'
import { Connection } from './support/http.ts'
import { figure, launch, MESSAGE, median, times } from './support/measure.ts'

const CONNECTIONS = 100
const SESSIONS = 5000
/** Long enough for every session to exist, and for both servers' code to be compiled. */
const WARM_UP_MS = 5000
const MEASURED_MS = 4000
const ROUNDS = 3

async function measure(script: string): Promise<number> {
  const { child, answer } = await launch<{ url: string }>(join(import.meta.dirname, 'support', script))
  const connections = await Promise.all(times(CONNECTIONS, () => Connection.open(answer.url)))
  let sent = 0
  async function sendFor(ms: number): Promise<number> {
    const [before, startedMs] = [sent, performance.now()]
    await Promise.all(
      connections.map(async (connection) => {
        while (performance.now() - startedMs < ms)
          await connection.post(`/sessions/s${sent++ % SESSIONS}/messages`, { text: MESSAGE })
      }),
    )
    return (sent - before) / ((performance.now() - startedMs) / 1000)
  }
  await sendFor(WARM_UP_MS)
  const rate = await sendFor(MEASURED_MS)
  for (const { socket } of connections) socket.destroy()
  child.disconnect()
  return rate
}

const [bare, ours]: [number[], number[]] = [[], []]
for (let round = 0; round < ROUNDS; round++) {
  bare.push(await measure('bare-hono.ts'))
  ours.push(await measure('node.ts'))
}
console.log(
  `Turnwise accepts ${figure(median(ours))} messages/s; bare Hono answers ${figure(median(bare))}/s; that is ${figure((100 * median(ours)) / median(bare))}%`,
)
