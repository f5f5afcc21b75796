// A server in a process of its own. Its agent does what each message says, and tells the parent when a step is aborted.
import { setTimeout as sleep } from 'node:timers/promises'
import { createRuntime } from '../../src/index.ts'
import { createServer } from '../../src/server/index.ts'
import { listen } from '../../src/server/listen.ts'
import { TOKEN } from './http.ts'
import { REPLY, scratchDir, sharedNowMs, times } from './measure.ts'
import { storeAt, takeTurn } from './turnwise.ts'

export type NodeReport = { url: string } | { began: string } | { aborted: string; atMs: number }

const report = (message: NodeReport): unknown => process.send?.(message)
const { url, busySessions = 0 }: { url?: string; busySessions?: number } = JSON.parse(process.argv[2] ?? '{}')

const runtime = await createRuntime({
  store: storeAt({ dir: scratchDir(), url }),
  agent: {
    name: 'bench',
    async step(step) {
      const [word, pieces = '0', everyMs = '0'] = step.text.split(' ')
      if (word === 'hang') {
        report({ began: step.sessionId })
        step.signal.addEventListener('abort', () => report({ aborted: step.sessionId, atMs: sharedNowMs() }))
        await sleep(600_000, undefined, { signal: step.signal })
      }
      for (let piece = 0; word === 'stream' && piece < Number(pieces); piece++) {
        await sleep(Number(everyMs))
        step.write(`@${sharedNowMs().toFixed(1)} `)
      }
      step.write(REPLY)
    },
  },
})
const listener = await listen('127.0.0.1', 0)
listener.handleWith(createServer({ runtime, token: TOKEN }).fetch)
process.on('disconnect', () => process.exit(0))
report({ url: listener.url })

/** Each of these sessions takes about ten turns a second. */
times(busySessions, async (index) => {
  for (let turn = 0; turn < 10_000; turn++) {
    await sleep(200 * Math.random())
    await takeTurn(runtime, `busy-${process.pid}-${index}`)
  }
})
