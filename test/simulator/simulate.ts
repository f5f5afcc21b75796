import type { Runtime } from '../../src/index.ts'
import { hostOf } from '../../src/runtime/plugins/host.ts'
import { checkBudgets } from './checkers/budgets.ts'
import { checkGates } from './checkers/gates.ts'
import { checkHistory } from './checkers/history.ts'
import { checkMeanwhile } from './checkers/meanwhile.ts'
import { checkNoNagging } from './checkers/no-nagging.ts'
import { checkNothingLost } from './checkers/nothing-lost.ts'
import { checkPause } from './checkers/pause.ts'
import { checkPrivacy } from './checkers/privacy.ts'
import { checkRestore } from './checkers/restore.ts'
import { checkSettled, unrestOf } from './checkers/settled.ts'
import { checkSnapshots } from './checkers/snapshots.ts'
import { checkStops } from './checkers/stops.ts'
import { checkTakeOver } from './checkers/take-over.ts'
import { checkTrueRecord } from './checkers/true-record.ts'
import { checkViews } from './checkers/views.ts'
import { checkWindows } from './checkers/windows.ts'
import { type Ledger, type Moment, Violation } from './ledger.ts'
import { ANN, GUESS, makeMove, PAT } from './people.ts'
import { type Fault, type Move, planOf } from './plan.ts'
import { Viewer } from './viewer.ts'
import { type Node, World } from './world.ts'

const CHECKERS = {
  settled: checkSettled,
  'nothing-lost': checkNothingLost,
  gates: checkGates,
  'true-record': checkTrueRecord,
  'no-nagging': checkNoNagging,
  'take-over': checkTakeOver,
  meanwhile: checkMeanwhile,
  windows: checkWindows,
  stops: checkStops,
  pause: checkPause,
  budgets: checkBudgets,
  restore: checkRestore,
}
const READ_BACK_CHECKERS = {
  ...CHECKERS,
  views: checkViews,
  snapshots: checkSnapshots,
  privacy: checkPrivacy,
  history: checkHistory,
}

export type CheckerName = keyof typeof READ_BACK_CHECKERS

/** One session of a finished run. */
export interface Outcome {
  world: World
  ledger: Ledger
  runtime: Runtime
  viewer: Viewer
  /** From here on, nobody did anything. */
  restingSince: Moment
}

export interface Failure {
  checker: CheckerName
  message: string
  ledger: Ledger
}

/** Gaps on and around the timers' own durations, so that inputs race them. */
const GAPS_MS = [0, 0, 0, 1, 5, 100, 500, 1000, 1000, 2000, 3000, 3000, 6999, 7000, 10_000, 30_000]
const MEANWHILE_MOVES = ['say', 'say', 'say', 'correct', 'approve', 'approve', 'typeCode', 'reject'] as const
const AIMED_FAULTS = ['jumpClock', 'changePreview', 'changeGate', 'release'] as const
/** Longer than any chain of windows and time limits that a calm agent leaves. */
const SETTLING_MS = 15 * 60_000

/** Plays a seed's run, and gives what each checker holds against it. */
export async function simulate(seed: number): Promise<{ world: World; failures: Failure[] }> {
  const world = new World(planOf(seed))
  const viewers = world.ledgers.map(({ sessionId }) => new Viewer(sessionId, world.dice.pick([ANN, PAT])))
  await open(world)
  await storm(world, viewers)
  const { runtime, restingSince } = await calm(world, viewers)

  const failures: Failure[] = []
  for (const [index, ledger] of world.ledgers.entries()) {
    const outcome: Outcome = { world, ledger, runtime, viewer: viewers[index] as Viewer, restingSince }
    for (const [checker, check] of Object.entries(world.plan.isReadBack ? READ_BACK_CHECKERS : CHECKERS)) {
      try {
        await check(outcome)
      } catch (error) {
        if (!(error instanceof Violation)) throw error
        failures.push({ checker: checker as CheckerName, message: error.message, ledger })
      }
    }
  }
  return { world, failures }
}

async function open(world: World): Promise<void> {
  await world.repair()
  const host = hostOf((world.anyNode() as Node).runtime)
  const channel = world.plan.channel && { name: 'chat', thread: '1', ...world.plan.channel }
  for (const { sessionId } of world.ledgers)
    void host.dispatch(sessionId, { type: 'create', ...host.newSession({ channel }) })
  await world.clock.advance('2s')
}

async function storm(world: World, viewers: Viewer[]): Promise<void> {
  const { plan, dice, clock, peopleDice } = world
  for (let left = plan.length * (plan.desk || plan.edges ? 2 : 1); left > 0; left--) {
    if (dice.chance(0.7) && ((await world.repair()) || dice.chance(0.1))) reconnect(world, viewers)
    const node = world.anyNode()
    const ledger = peopleDice.pick(world.ledgers)
    if (node && plan.edges && ledger.view.actions.some(({ dueAt }) => dueAt) && dice.chance(0.25)) {
      await jumpInWindow(world, node, ledger)
      continue
    }
    if (node) {
      if (dice.chance(0.7)) confirmDelivery(world, node, ledger)
      const [slow] = ledger.underWay
      if (slow && dice.chance(0.4)) makeMove(world, node, ledger, 'stop', slow.by)
      else makeMove(world, node, ledger, nextMove(world, ledger))
    }
    const restores = ledger.restores.length
    world.strike(nextFault(world, ledger))
    if (ledger.restores.length > restores) for (const viewer of viewers) viewer.startOver()
    const gapMs =
      ((plan.desk || plan.edges) && dice.chance(0.2) ? gapToTimer(world, ledger) : undefined) ?? dice.pick(GAPS_MS)
    if (plan.edges && dice.chance(0.6)) await waitForProposal(world, ledger, gapMs)
    else if (gapMs > 0 || dice.chance(0.5)) await clock.advance(gapMs)
  }
}

/** The clock is set, a request makes the session read it, and then the window is left to run out. */
async function jumpInWindow(world: World, node: Node, ledger: Ledger): Promise<void> {
  world.strike('jumpClock', node)
  makeMove(world, node, ledger, 'typing')
  await world.clock.advance('10s')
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
    plan.edges && view.actions.some(({ startedAt, endedAt }) => !startedAt && !endedAt) && dice.chance(0.3)
  return isAimed ? dice.pick(AIMED_FAULTS) : dice.weighted(plan.faults)
}

/** People mostly do anything, but they also react to what they see. */
function nextMove({ plan, dice, peopleDice }: World, { view }: Ledger): Move {
  if (view.verdict && dice.chance(0.5)) return 'conclude'
  if (view.takenOver && dice.chance(0.3)) return 'giveBack'
  if (view.paused && dice.chance(0.35)) return 'resume'
  if (plan.edges && view.paused && dice.chance(0.3))
    return view.paused.reason === 'person' ? 'say' : dice.pick(['pause', 'stop'])
  if (plan.edges && view.actions.some(({ dueAt }) => dueAt) && dice.chance(0.15)) return 'stopUnstored'
  const waitsInLine = view.actions.some(({ state, gate }) => state === 'ready' && gate !== 'none')
  if (plan.edges && waitsInLine && dice.chance(0.7)) return view.allowances.length > 0 ? 'revoke' : 'setMode'
  if (plan.edges && view.status === 'awaiting_command' && dice.chance(0.3)) return 'approve'
  const isWithOperators = view.actions.some(
    ({ gate, startedAt, endedAt }) => gate === 'approve' && !startedAt && !endedAt,
  )
  if (plan.desk && isWithOperators && dice.chance(0.6)) return dice.pick(MEANWHILE_MOVES)
  return peopleDice.weighted(plan.moves)
}

/** The time to a running timer's very instant, or to the one before it. */
function gapToTimer({ clock, dice }: World, { view }: Ledger): number | undefined {
  const dueAt = [...view.actions, ...view.batches].find((each) => each.dueAt)?.dueAt
  return dueAt === undefined ? undefined : Math.max(0, Date.parse(dueAt) - clock.now() - dice.below(2))
}

/** Faults stop. Nobody prompts anything, but an operator decides what waits for one. Then there is a long silence. */
async function calm(world: World, viewers: Viewer[]): Promise<Pick<Outcome, 'runtime' | 'restingSince'>> {
  const { clock, dice, ledgers } = world
  world.isCalm = true
  await clock.advance('21s')
  await world.repair()
  const node = world.anyNode() as Node
  await goOn(world, node)
  for (const ledger of ledgers) {
    ledger.leftAlone = ledger.view
    if (!ledger.view.takenOver || dice.chance(0.3)) continue
    for (const [move, by] of [
      ['giveBack', ANN],
      ['say', PAT],
    ] as const) {
      makeMove(world, node, ledger, move, by)
      await goOn(world, node)
    }
  }
  for (const ledger of ledgers) {
    const guess = ledger.view.messages.find(({ state, text }) => state === 'held' && text.startsWith(GUESS))
    if (!guess) continue
    makeMove(world, node, ledger, 'release', ANN, { target: guess.id })
    await goOn(world, node)
  }
  for (let round = 0; round < 20; round++) {
    const waiting = ledgers.filter(
      ({ view }) => view.status === 'awaiting_command' || view.actions.some(({ waitsFor }) => waitsFor),
    )
    if (waiting.length === 0 || (round === 0 && waiting.every(({ view }) => !view.channel) && dice.chance(0.2))) break
    for (const ledger of waiting) {
      confirmDelivery(world, node, ledger)
      makeMove(world, node, ledger, dice.pick(['approve', 'approve', 'reject']), ANN)
    }
    await goOn(world, node)
  }
  const restingSince = world.now()
  // A step that waits at a permit doesn't outlive its process. All other waiting does, in silence.
  if (dice.chance(0.2) && !ledgers.some(({ view }) => view.actions.some(({ permit, endedAt }) => permit && !endedAt))) {
    node.process.kill()
    await world.repair()
  }
  reconnect(world, viewers)
  await clock.advance(world.plan.nodes > 1 ? '9s' : '7d')
  world.isOver = true
  await clock.advance('1s')
  return { runtime: (world.anyNode() as Node).runtime, restingSince }
}

/** An operator ends every pause, until the sessions rest without one. */
async function goOn(world: World, node: Node): Promise<void> {
  for (let round = 0; round < 40; round++) {
    await settle(world)
    const paused = world.ledgers.filter(({ view }) => view.paused)
    if (paused.length === 0) return
    for (const ledger of paused) makeMove(world, node, ledger, 'resume', ANN)
  }
}

/** Waits until every session rests, and no longer: the nodes of a cluster poll all the while. */
async function settle({ clock, ledgers }: World): Promise<void> {
  const untilMs = clock.now() + SETTLING_MS
  do await clock.advance(5000)
  while (clock.now() < untilMs && ledgers.some(({ view }) => unrestOf(view)))
}

function reconnect(world: World, viewers: Viewer[]): void {
  const node = world.anyNode()
  if (node && world.plan.isReadBack) for (const viewer of viewers) viewer.connect(node.runtime).catch(world.tolerate)
}

/** Does a channel's part: says that an undo window's notice has arrived. */
function confirmDelivery(world: World, { runtime }: Node, { sessionId, view }: Ledger): void {
  for (const { id, waitsFor, announcedAt = '' } of view.channel ? view.actions : []) {
    if (waitsFor !== 'delivery') continue
    hostOf(runtime)
      .dispatch(sessionId, { type: 'announcement_delivered', actionIds: [id], announcedMs: Date.parse(announcedAt) })
      .catch(world.tolerate)
  }
}
