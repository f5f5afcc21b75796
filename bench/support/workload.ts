// One contender's round, in a fresh process: 100 sessions at once, 20 turns each.
import { bytesIn, MESSAGE, REPLY, scratchDir, times } from './measure.ts'
import type { Contender } from './turnwise.ts'

export interface Round {
  turnsPerSecond: number
  cpuMsPerTurn: number
  bytesPerTurn: number
}

const SESSIONS = 100
const TURNS = 20

const [module = '', url] = process.argv.slice(2)
const dir = scratchDir()
const { open } = await import(module)
const contender: Contender = await open({ dir, url, reply: REPLY })
const sessions = await Promise.all(times(SESSIONS, (index) => contender.session(`session-${index}`)))

const startedCpu = process.cpuUsage()
const startedMs = performance.now()
await Promise.all(
  sessions.map(async (takeTurn) => {
    for (let turn = 0; turn < TURNS; turn++) await takeTurn(MESSAGE)
  }),
)
const seconds = (performance.now() - startedMs) / 1000
const { user, system } = process.cpuUsage(startedCpu)
await contender.close()

const turns = SESSIONS * TURNS
const round: Round = {
  turnsPerSecond: turns / seconds,
  cpuMsPerTurn: (user + system) / 1000 / turns,
  bytesPerTurn: bytesIn(dir) / turns,
}
if (process.send) process.send(round, () => process.exit(0))
else console.log(round)
