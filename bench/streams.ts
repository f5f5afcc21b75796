// From a step's write to its viewer's socket, with 1,000 steps streaming at once.
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { Connection } from './support/http.ts'
import { launch, sharedNowMs, spread } from './support/measure.ts'

const STREAMS = 1000
const PIECES = 60
const EVERY_MS = 200

const { child, answer } = await launch<{ url: string }>(join(import.meta.dirname, 'support/node.ts'))
const control = await Connection.open(answer.url)
const delays: number[] = []

for (let index = 0; index < STREAMS; index++) {
  await control.post('/sessions', { id: `s${index}` })
  const viewer = await Connection.open(answer.url)
  viewer.stream(`/sessions/s${index}/events?deltas=true`, (text) => {
    const nowMs = sharedNowMs()
    for (const [, writtenMs] of text.matchAll(/"text_delta"[^@\n]*@([\d.]+) /g)) delays.push(nowMs - Number(writtenMs))
  })
}
for (let index = 0; index < STREAMS; index++)
  await control.post(`/sessions/s${index}/messages`, { text: `stream ${PIECES} ${EVERY_MS}`, now: true })
for (let waitedMs = 0; delays.length < STREAMS * PIECES && waitedMs < 60_000; waitedMs += 100) await sleep(100)

console.log(`${STREAMS} streams of ${1000 / EVERY_MS} pieces a second: ${spread(delays)} pieces of ${STREAMS * PIECES}`)
child.disconnect()
process.exit(0)
