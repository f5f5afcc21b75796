import { openSessions, playBusyPhase } from './busy-phase.ts'
import { type CheckerName, checkersFor } from './checkers/index.ts'
import { Violation } from './checkers/outcome.ts'
import type { Ledger } from './ledger.ts'
import type { Plan } from './plan.ts'
import { playQuietPhase } from './quiet-phase.ts'
import { Simulation } from './simulation.ts'

export interface Failure {
  checker: CheckerName
  message: string
  ledger: Ledger
}

/** Plays a seed's run, and gives what each checker holds against it. */
export async function simulate(plan: Plan): Promise<{ simulation: Simulation; failures: Failure[] }> {
  const simulation = new Simulation(plan)
  await openSessions(simulation)
  await playBusyPhase(simulation)
  const restingSince = await playQuietPhase(simulation)

  const { world, chat, servers } = simulation
  const { runtime } = simulation.runningServer()
  const failures: Failure[] = []
  for (const ledger of [...world.ledgers.deleted, ...world.ledgers.current]) {
    if (ledger.log.length === 0) continue
    const outcome = {
      world,
      chat,
      ledger,
      runtime,
      store: servers.store,
      viewer: simulation.viewerOf(ledger),
      restingSince,
    }
    for (const { name, check } of checkersFor(plan, ledger.erased !== undefined)) {
      try {
        await check(outcome)
      } catch (error) {
        if (!(error instanceof Violation)) throw error
        failures.push({ checker: name, message: error.message, ledger })
      }
    }
  }
  servers.release()
  return { simulation, failures }
}
