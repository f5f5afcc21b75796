import type { Ledger } from './ledger.ts'
import { makeMove, writeInChat } from './moves.ts'
import { PAT } from './people.ts'
import type { Fault, Move } from './plan.ts'
import type { Server } from './servers.ts'
import type { Simulation } from './simulation.ts'
import type { World } from './world.ts'

/** Gaps on and around the timers' own durations, so that inputs race them. */
const GAPS_MS = [0, 0, 0, 1, 5, 100, 500, 1000, 1000, 2000, 3000, 3000, 6999, 7000, 10_000, 30_000]
const MEANWHILE_MOVES = ['say', 'say', 'say', 'correct', 'approve', 'approve', 'typeCode', 'reject'] as const
const AIMED_FAULTS = ['jumpClock', 'changePreview', 'changeGate', 'upgrade'] as const

export async function openSessions(simulation: Simulation): Promise<void> {
  const { world, servers } = simulation
  await servers.repair()
  const server = simulation.runningServer()
  for (let index = 0; index < world.plan.sessions; index++) openSession(simulation, server, String(index))
  await world.clock.advance(2000)
}

/** `name` is its id, or its thread in a chat app. */
function openSession(simulation: Simulation, { runtime }: Server, name: string): void {
  const { plan, ledgers, tolerate } = simulation.world
  if (plan.chat) writeInChat(simulation, name, 'say', PAT)
  else runtime.create({ id: ledgers.of(name).sessionId }).catch(tolerate)
}

/** After a deletion people go on under the same id, or leave that unused, which shows whatever is left of it. */
function replaceDeleted(simulation: Simulation, server: Server, vacant: Ledger): void {
  const { world } = simulation
  const deleted = world.ledgers.deleted.findLast(({ sessionId }) => sessionId === vacant.sessionId)
  vacant.vacancy = world.dice.chance(0.5) ? 'abandoned' : undefined
  const name = vacant.vacancy ? `after${world.now().order}` : (deleted?.view.channel?.thread ?? vacant.sessionId)
  openSession(simulation, server, name)
}

/** People make moves, and faults strike between them. */
export async function playBusyPhase(simulation: Simulation): Promise<void> {
  const { world, servers } = simulation
  const { plan, dice, clock, peopleDice, ledgers } = world
  const isLong = plan.desk || plan.changes
  for (let left = plan.length * (isLong ? 2 : 1); left > 0; left--) {
    if (dice.chance(0.7) && ((await servers.repair()) || dice.chance(0.1))) simulation.reconnectViewers()
    const server = servers.any()
    for (const each of ledgers.current) if (server && each.vacancy === 'new') replaceDeleted(simulation, server, each)
    const inUse = ledgers.current.filter(({ vacancy }) => !vacancy)
    if (inUse.length === 0) {
      await clock.advance(1000)
      continue
    }
    const ledger = peopleDice.pick(inUse)
    if (server && plan.changes && hasOpenWindow(ledger) && dice.chance(0.25)) {
      await jumpInWindow(simulation, server, ledger)
      continue
    }
    if (server) {
      const [slow] = ledger.underWay
      if (slow && dice.chance(0.4)) makeMove(simulation, server, ledger, 'stop', slow.by)
      else makeMove(simulation, server, ledger, nextMove(world, ledger))
    }
    const restores = ledger.restores.length
    servers.strike(nextFault(world, ledger))
    if (ledger.restores.length > restores) for (const each of ledgers.current) simulation.viewerOf(each).startOver()
    const gapMs =
      ((isLong || plan.wakes) && dice.chance(0.2) ? gapToTimer(world, ledger) : undefined) ?? dice.pick(GAPS_MS)
    if (plan.changes && dice.chance(0.6)) await waitForProposal(world, ledger, gapMs)
    else if (gapMs > 0 || dice.chance(0.5)) await clock.advance(gapMs)
  }
}

const hasOpenWindow = ({ view }: Ledger): boolean => view.actions.some(({ dueAt }) => dueAt)

/** The clock is set, a request makes the session read it, and then the window is left to run out. */
async function jumpInWindow(simulation: Simulation, server: Server, ledger: Ledger): Promise<void> {
  simulation.servers.strike('jumpClock', server)
  makeMove(simulation, server, ledger, 'typing')
  await simulation.world.clock.advance(10_000)
}

/** Lets the time pass, but no further than to the next proposal or start, so that much happens while actions wait. */
async function waitForProposal({ clock }: World, ledger: Ledger, gapMs: number): Promise<void> {
  const count = () => ledger.eventsOf('action_proposed').length + ledger.eventsOf('action_started').length
  const [before, untilMs] = [count(), clock.now() + gapMs]
  do await clock.advance(Math.min(1000, untilMs - clock.now()))
  while (clock.now() < untilMs && count() === before)
}

function nextFault({ plan, dice }: World, { view }: Ledger): Fault {
  const isAimed =
    plan.changes && view.actions.some(({ startedAt, endedAt }) => !startedAt && !endedAt) && dice.chance(0.3)
  return isAimed ? dice.pick(AIMED_FAULTS) : dice.weighted(plan.faults)
}

/** People mostly do anything, but they also react to what they see. */
function nextMove({ plan, dice, peopleDice }: World, ledger: Ledger): Move {
  const { view } = ledger
  if (view.verdict && dice.chance(0.5)) return 'conclude'
  if (plan.hasDeletions && view.turns.at(-1)?.state === 'live' && dice.chance(0.15)) return 'delete'
  if (view.takenOver && dice.chance(0.3)) return 'giveBack'
  if (view.paused && dice.chance(0.35)) return 'resume'
  if (plan.changes && view.paused && dice.chance(0.3))
    return view.paused.reason === 'person' ? 'say' : dice.pick(['pause', 'stop'])
  if (plan.changes && hasOpenWindow(ledger) && dice.chance(0.15)) return 'stopUnstored'
  const waitsInLine = view.actions.some(({ state, gate }) => state === 'ready' && gate !== 'none')
  if (plan.changes && waitsInLine && dice.chance(0.7)) return view.allowances.length > 0 ? 'revoke' : 'setMode'
  if (plan.changes && view.status === 'awaiting_command' && dice.chance(0.3)) return 'approve'
  const isWithOperators = view.actions.some(
    ({ gate, startedAt, endedAt }) => gate === 'approve' && !startedAt && !endedAt,
  )
  if (plan.desk && isWithOperators && dice.chance(0.6)) return dice.pick(MEANWHILE_MOVES)
  return peopleDice.weighted(plan.moves)
}

/** The time to a running timer's very instant, or to the one before it. */
function gapToTimer({ clock, dice }: World, { view }: Ledger): number | undefined {
  const nearWakes = view.wakes.filter(({ dueAt }) => Date.parse(dueAt) - clock.now() <= 60_000)
  const dueAt = [...view.actions, ...view.batches, ...nearWakes].find((each) => each.dueAt)?.dueAt
  return dueAt === undefined ? undefined : Math.max(0, Date.parse(dueAt) - clock.now() - dice.below(2))
}
