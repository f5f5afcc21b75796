// How soon the console shows a session of 5,000 turns, and how smoothly a reply streams into it.
import { setTimeout as sleep } from 'node:timers/promises'
import { createRuntime } from '../src/index.ts'
import { findConsole } from '../src/server/console-files.ts'
import { createServer } from '../src/server/index.ts'
import { listen } from '../src/server/listen.ts'
import { launchChromium } from '../test/support/browser.ts'
import { programs } from '../test/support/programs.ts'
import { TOKEN } from './support/http.ts'
import { figure, median, scratchDir, spread } from './support/measure.ts'
import { storeAt, takeTurn } from './support/turnwise.ts'

const TURNS = 5000
const OPENINGS = 5
const PIECES = 500
const PIECE_EVERY_MS = 10
const REPLY =
  'The **report** looks fine:\n\n- totals match\n- `dates` are in order\n\n```js\nconst total = rows.reduce(sum, 0)\n```\n\n'

if (!programs.chromium) {
  console.log('Skipped: this needs Chromium on PATH, or in CHROMIUM.')
  process.exit(0)
}

const runtime = await createRuntime({
  store: storeAt({ dir: scratchDir() }),
  agent: {
    name: 'bench',
    async step(step) {
      if (step.text !== 'stream') return step.write(REPLY)
      const words = REPLY.split(/(?<= )/)
      for (let piece = 0; piece < PIECES; piece++) {
        step.write(words[piece % words.length] ?? '')
        await sleep(PIECE_EVERY_MS)
      }
    },
  },
})
for (let turn = 0; turn < TURNS; turn++) await takeTurn(runtime, 'long')
const server = createServer({ runtime, token: TOKEN, consoleDir: findConsole() })
const listener = await listen('127.0.0.1', 0)
listener.handleWith(server.fetch)
const browser = await launchChromium()

/** A profile that is signed in and has an empty cache. It notes when the last turn has been drawn. */
async function open(): Promise<{ page: Awaited<ReturnType<typeof browser.newPage>>; shownMs: number }> {
  const localStorage = [{ name: 'turnwise:token', value: JSON.stringify(TOKEN) }]
  const page = await browser.newPage({
    storageState: { cookies: [], origins: [{ origin: listener.url, localStorage }] },
  })
  await page.addInitScript(`window.shown = new Promise(function check(resolve) {
    const isThere = document.querySelector('[aria-label="Turn ${TURNS}"]')
    requestAnimationFrame(() => (isThere ? resolve(performance.now()) : check(resolve)))
  })`)
  await page.goto(`${listener.url}/#/sessions/long`)
  return { page, shownMs: await page.evaluate<number>('window.shown') }
}

const openings: number[] = []
for (let opening = 0; opening < OPENINGS; opening++) {
  const { page, shownMs } = await open()
  openings.push(shownMs)
  await page.close()
}
console.log(
  `A session of ${figure(TURNS)} turns opens in ${figure(median(openings))} ms (median of ${OPENINGS}, empty cache)`,
)

const { page } = await open()
const devtools = await page.context().newCDPSession(page)
await devtools.send('Performance.enable', { timeDomain: 'threadTicks' })
const busyMs = async (): Promise<number> =>
  1000 *
  ((await devtools.send('Performance.getMetrics')).metrics.find(({ name }) => name === 'TaskDuration')?.value ?? 0)
await page.locator('.hljs-keyword').first().waitFor()
await page.evaluate(
  'window.times = []; requestAnimationFrame(function note(ms) { times.push(ms); requestAnimationFrame(note) })',
)
const busyBeforeMs = await busyMs()
await runtime.send('long', { text: 'stream', now: true })
await runtime.settled('long')
const frameTimes = await page.evaluate<number[]>('times')
const gaps = frameTimes.slice(1).map((ms, index) => ms - (frameTimes[index] ?? ms))
console.log(`Time between frames while ${PIECES} pieces stream in, ${PIECE_EVERY_MS} ms apart: ${spread(gaps)}`)
console.log(`CPU of the page's main thread: ${figure(((await busyMs()) - busyBeforeMs) / gaps.length, 1)} ms a frame`)

await browser.close()
await runtime.close()
server.close()
await listener.close()
