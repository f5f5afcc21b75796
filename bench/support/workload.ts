// One contender in a process of its own. Each message from the parent starts a round of new sessions.
import { MESSAGE, REPLY, scratchDir, times } from './measure.ts'
import type { Contender } from './turnwise.ts'

export interface Round {
  turnsPerSecond: number
  cpuMsPerTurn: number
}

export interface Workload {
  sessions: number
  turns: number
  /** Whether our agent reads the whole conversation in each turn. pi-durable and LangGraph always hand it over. */
  readsHistory: boolean
}

const [module = '', given = '', url] = process.argv.slice(2)
const workload: Workload = JSON.parse(given)
const dir = scratchDir()
const { open } = await import(module)
const contender: Contender = await open({ dir, url, reply: REPLY, readsHistory: workload.readsHistory })
let rounds = 0

async function playRound(): Promise<Round> {
  const round = ++rounds
  const sessions = await Promise.all(
    times(workload.sessions, (index) => contender.session(`session-${round}-${index}`)),
  )
  const startedCpu = process.cpuUsage()
  const startedMs = performance.now()
  await Promise.all(
    sessions.map(async (takeTurn) => {
      for (let turn = 0; turn < workload.turns; turn++) await takeTurn(MESSAGE)
    }),
  )
  const seconds = (performance.now() - startedMs) / 1000
  const { user, system } = process.cpuUsage(startedCpu)
  const turns = workload.sessions * workload.turns
  return { turnsPerSecond: turns / seconds, cpuMsPerTurn: (user + system) / 1000 / turns }
}

process.on('message', async () => process.send?.(await playRound()))
process.on('disconnect', async () => {
  await contender.close()
  process.exit(0)
})
process.send?.('ready')
