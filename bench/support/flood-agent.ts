// The agent of a flooded `turnwise serve`. It also tells the parent process what the server has used.
import { setTimeout as sleep } from 'node:timers/promises'
import type { Agent } from '../../src/index.ts'

export interface Usage {
  cpuMs: number
  /** The most that the process grew, buffers included. */
  grewBytes: number
  peakBytes: number
  /** The most CPU that one turn of the event loop took, which other load on the machine doesn't change. */
  longestBlockMs: number
}

const threadMs = (): number => {
  const { user, system } = process.threadCpuUsage()
  return (user + system) / 1000
}

const begin = () => ({ cpuMs: threadMs(), bytes: process.memoryUsage.rss(), peakBytes: 0, longestBlockMs: 0 })

let since = begin()
let lastMs = threadMs()
setInterval(() => {
  const nowMs = threadMs()
  since.longestBlockMs = Math.max(since.longestBlockMs, nowMs - lastMs)
  since.peakBytes = Math.max(since.peakBytes, process.memoryUsage.rss())
  lastMs = nowMs
}, 4)

process.on('message', () => {
  const { cpuMs, bytes, peakBytes, longestBlockMs } = since
  process.send?.({ cpuMs: threadMs() - cpuMs, grewBytes: peakBytes - bytes, peakBytes, longestBlockMs } satisfies Usage)
  since = begin()
})

export default {
  name: 'flooded',
  async step(step) {
    if (step.text === 'hang') return sleep(600_000, undefined, { signal: step.signal })
    if (step.text === 'ask') return step.ask({ text: 'Which one?' })
    if (step.text === 'stray') {
      setTimeout(() => {
        throw new Error('a stray timer')
      })
      return sleep(1000, undefined, { signal: step.signal })
    }
    await step.history()
    step.write(step.text.slice(0, 30_000) || 'Seen.')
  },
} satisfies Agent
