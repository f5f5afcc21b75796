import { unrestOf } from './checkers/settled.ts'
import type { Ledger, Moment } from './ledger.ts'
import { makeMove } from './moves.ts'
import { ANN, GUESS, PAT, type Person } from './people.ts'
import type { Move } from './plan.ts'
import type { Simulation } from './simulation.ts'

/** Longer than any chain of windows, time limits and back-offs that can follow the last fault. */
const SETTLING_MS = 15 * 60_000
const WEEK_MS = 7 * 24 * 3_600_000

/**
 * Faults stop. Nobody prompts anything, but an operator decides what waits for one. Then there is a long silence, and
 * this gives its start.
 */
export async function playQuietPhase(simulation: Simulation): Promise<Moment> {
  const { world, servers } = simulation
  const { clock, dice, ledgers, plan } = world
  world.faultsEnded = world.now()
  await clock.advance(21_000)
  await servers.repair()
  await resumeAll(simulation)
  for (const ledger of ledgers.current) {
    ledger.leftAlone = ledger.view
    if (!ledger.view.takenOver || dice.chance(0.3)) continue
    await moveAndRest(simulation, ledger, 'giveBack', ANN)
    await moveAndRest(simulation, ledger, 'say', PAT)
  }
  for (const ledger of ledgers.current) {
    const guess = ledger.view.messages.find(({ state, text }) => state === 'held' && text.startsWith(GUESS))
    if (guess) await moveAndRest(simulation, ledger, 'release', ANN, guess.id)
    if (ledger.log.length === 0 && dice.chance(0.3)) await moveAndRest(simulation, ledger, 'say', PAT)
  }
  await waitForWakes(simulation)
  await decideApprovals(simulation)
  if (plan.hasForks) await moveAndRest(simulation, dice.pick(ledgers.current), 'fork', ANN)

  const restingSince = world.now()
  await maybeRestart(simulation)
  simulation.reconnectViewers()
  await clock.advance(plan.isCluster ? 9000 : WEEK_MS)
  world.isOver = true
  await clock.advance(1000)
  return restingSince
}

async function moveAndRest(
  simulation: Simulation,
  ledger: Ledger,
  move: Move,
  by: Person,
  target?: string,
): Promise<void> {
  makeMove(simulation, simulation.runningServer(), ledger, move, by, { target })
  await resumeAll(simulation)
}

/** A step that waits at a permit doesn't outlive its process. All other waiting does, in silence. */
async function maybeRestart(simulation: Simulation): Promise<void> {
  const { dice, ledgers } = simulation.world
  const waitsAtPermit = ({ view }: Ledger) => view.actions.some(({ permit, endedAt }) => permit && !endedAt)
  if (!dice.chance(0.2) || ledgers.current.some(waitsAtPermit)) return
  simulation.runningServer().process.kill()
  await simulation.servers.repair()
}

/** Lets the time of each wake pass. Its session has left memory by then, unless it is soon. */
async function waitForWakes(simulation: Simulation): Promise<void> {
  const { clock, ledgers } = simulation.world
  for (let round = 0; round < 400; round++) {
    const duesMs = ledgers.current.flatMap(({ view }) => view.wakes.map(({ dueAt }) => Date.parse(dueAt)))
    if (duesMs.length === 0) return
    await maybeRestart(simulation)
    await clock.advance(Math.max(0, Math.min(...duesMs) - simulation.runningServer().process.clock.now()))
    await resumeAll(simulation)
  }
}

async function decideApprovals(simulation: Simulation): Promise<void> {
  const { dice, ledgers } = simulation.world
  for (let round = 0; round < 20; round++) {
    const waiting = ledgers.current.filter(
      ({ view }) => view.status === 'awaiting_command' || view.actions.some(({ waitsFor }) => waitsFor),
    )
    // Now and then everybody goes away and leaves them waiting.
    if (waiting.length === 0 || (round === 0 && waiting.every(({ view }) => !view.channel) && dice.chance(0.2))) return
    for (const ledger of waiting)
      makeMove(simulation, simulation.runningServer(), ledger, dice.pick(['approve', 'approve', 'reject']), ANN)
    await resumeAll(simulation)
  }
}

/** An operator ends every pause, until the sessions rest without one. */
async function resumeAll(simulation: Simulation): Promise<void> {
  for (let round = 0; round < 40; round++) {
    await waitForRest(simulation)
    const paused = simulation.world.ledgers.current.filter(({ view }) => view.paused)
    if (paused.length === 0) return
    for (const ledger of paused) makeMove(simulation, simulation.runningServer(), ledger, 'resume', ANN)
  }
}

/** Waits until all rests, and no longer: the servers of a cluster poll all the while. */
async function waitForRest(simulation: Simulation): Promise<void> {
  const { clock } = simulation.world
  const untilMs = clock.now() + SETTLING_MS
  do await clock.advance(5000)
  while (clock.now() < untilMs && (await isBusy(simulation)))
}

async function isBusy({ world: { ledgers, plan }, chat, servers }: Simulation): Promise<boolean> {
  return (
    ledgers.current.some(({ view }) => unrestOf(view)) ||
    ledgers.unfinishedForks.size > 0 ||
    chat.messages.some(({ acknowledged }) => !acknowledged) ||
    (plan.chat !== undefined && (await servers.store.records('outbox')).length > 0)
  )
}
