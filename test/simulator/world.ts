import { type Config, parseConfig } from '../../src/config/index.ts'
import { type Runtime, type Store, TurnwiseError } from '../../src/index.ts'
import type { Logger } from '../../src/runtime/log.ts'
import { startRuntime } from '../../src/runtime/start.ts'
import { type Append, RESTORE_MARK } from '../../src/stores/store.ts'
import { memoryStore, virtualClock } from '../../src/testing/index.ts'
import { memoryCluster } from '../support/memory-cluster.ts'
import { type SimulatedProcess, simulatedProcess } from '../support/process.ts'
import { castOf } from './cast.ts'
import { Dice } from './dice.ts'
import { type Finding, Ledger, type Moment } from './ledger.ts'
import type { Fault, Plan } from './plan.ts'
import { TOOLS, Toolbox } from './toolbox.ts'

const LATENCIES_MS = [1, 5, 100]
const JUMPS_MS = [-60_000, -2000, 2000, 60_000]
/** Nodes that share a database keep their clocks closer than this. */
const LONE_JUMPS_MS = [...JUMPS_MS, 8000, 8000, -3_600_000, 3_600_000]

const configs = new Map<string, Config>()

function parsedOnce(input: Plan['config']): Config {
  const key = JSON.stringify(input)
  const config = configs.get(key) ?? parseConfig(input)
  configs.set(key, config)
  return config
}

/** A fault of the store that the run has caused. */
export class Outage extends Error {}

export interface Node {
  serial: number
  process: SimulatedProcess
  runtime: Runtime
  /** How far its clock is from the true time. */
  skewMs: number
  /** It dies at the commit that brings this to zero. */
  commitsLeft: number
  disconnectedUntilMs: number
  /** Its next commit goes through, and it hears that it failed. */
  losesAnswer: boolean
}

/** The machines of one run, and all that goes wrong with them. */
export class World {
  readonly plan: Plan
  readonly clock = virtualClock()
  readonly ledgers: Ledger[]
  readonly toolbox = new Toolbox()
  readonly findings: Finding[] = []
  readonly faults: { fault: Fault; struck: Moment }[] = []
  /** What the runtime threw or logged that it never should. */
  readonly errors: unknown[] = []
  readonly peopleDice: Dice
  readonly castDice: Dice
  readonly dice: Dice
  nodes: Node[] = []
  /** Once set, no fault strikes and the agent only replies. */
  isCalm = false
  isOver = false

  readonly #config: Config
  /** All that the store has taken, from which a backup is made. */
  readonly #appended: Append[] = []
  #backup: { made: Moment; appends: number } | undefined
  #connect: () => Store
  #order = 0
  #processes = 0
  #failsUntilMs = 0

  constructor(plan: Plan) {
    this.plan = plan
    this.ledgers = Array.from({ length: plan.sessions }, (_, index) => new Ledger(String(index)))
    this.peopleDice = new Dice(plan.seed, 1)
    this.castDice = new Dice(plan.seed, 2)
    this.dice = new Dice(plan.seed, 3)
    this.#config = parsedOnce(plan.config)
    const store = memoryStore()
    this.#connect =
      plan.nodes === 1 ? () => store : memoryCluster(this.clock, () => !plan.losesNews || this.dice.chance(0.6)).node
  }

  now(): Moment {
    return { order: ++this.#order, ms: this.clock.now() }
  }

  newMark(): string {
    return `<${++this.#order}>`
  }

  ledgerOf(sessionId: string): Ledger {
    return this.ledgers[Number(sessionId)] as Ledger
  }

  /** A node that would answer a request now. */
  anyNode(): Node | undefined {
    const running = this.nodes.filter(({ process }) => process.state() === 'running')
    return running.length > 0 ? this.dice.pick(running) : undefined
  }

  /** Starts a process in place of each that has died, and says whether any had. */
  async repair(): Promise<boolean> {
    this.nodes = this.nodes.filter(({ process }) => process.state() !== 'killed')
    if (this.nodes.length === this.plan.nodes) return false
    while (this.nodes.length < this.plan.nodes) this.nodes.push(await this.#boot())
    return true
  }

  /** Takes note of an error, unless it is a refusal or one of the run's own faults. */
  readonly tolerate = (error: unknown): void => {
    if (!(error instanceof TurnwiseError || error instanceof Outage)) this.errors.push(error)
  }

  strike(fault: Fault, aimedAt?: Node): void {
    const { dice, clock } = this
    const node = fault === 'none' ? undefined : (aimedAt ?? this.anyNode())
    if (!node) return
    this.faults.push({ fault, struck: this.now() })
    if (fault === 'crash') node.process.kill()
    else if (fault === 'crashAtCommit') node.commitsLeft = 1 + dice.below(4)
    else if (fault === 'shutdown')
      void node.runtime.close({ grace: dice.pick(['0s', '2s']) }).then(node.process.kill, node.process.kill)
    else if (fault === 'failCommits') this.#failsUntilMs = clock.now() + dice.pick([1, 500, 3000, 9000])
    else if (fault === 'freeze') node.process.freeze(dice.pick([1000, 20_000]))
    else if (fault === 'disconnect') node.disconnectedUntilMs = clock.now() + dice.pick([500, 3000, 9000])
    else if (fault === 'loseAnswer') node.losesAnswer = true
    else if (fault === 'jumpClock')
      node.skewMs += dice.pick(this.plan.edges && this.plan.nodes === 1 ? LONE_JUMPS_MS : JUMPS_MS)
    else if (fault === 'backup') this.#backup = { made: this.now(), appends: this.#appended.length }
    else if (fault === 'restore') this.#restore()
    else if (fault === 'changePreview') this.toolbox.changePreview(this.#toolInUse())
    else this.toolbox.changeGate(this.#toolInUse(), dice)
    if (fault === 'release') node.process.kill()
  }

  #toolInUse(): string {
    const waiting = this.ledgers.flatMap(({ view, steps }) => [
      ...view.actions.filter(({ endedAt }) => !endedAt),
      ...(steps.at(-1)?.proposed ?? []),
    ])
    return this.dice.pick(waiting.length > 0 ? waiting.map(({ tool }) => tool) : Object.keys(TOOLS))
  }

  /** The next process finds the latest backup in place of the store. */
  #restore(): void {
    const { made, appends } = this.#backup ?? { made: this.now(), appends: this.#appended.length }
    for (const { process } of this.nodes.splice(0)) process.kill()
    this.#backup = undefined
    this.#failsUntilMs = 0
    this.#appended.length = appends
    const store = memoryStore()
    void store.append(this.#appended)
    void store.putRecords([RESTORE_MARK])
    this.#connect = () => store
    for (const ledger of this.ledgers) ledger.rewind(made, this.now())
  }

  async #boot(): Promise<Node> {
    const serial = ++this.#processes
    const node = { serial, skewMs: 0, commitsLeft: Number.POSITIVE_INFINITY, disconnectedUntilMs: 0 } as Node
    const clock = { ...this.clock, now: () => this.clock.now() + node.skewMs }
    const shared = this.#connect()
    node.process = simulatedProcess(
      clock,
      { ...shared, append: (appends) => this.#append(node, shared, appends) },
      (call) => this.#carry(node, call),
    )
    const logger: Logger = {
      info() {},
      warn() {},
      error: (fields, message) => 'stack' in fields && this.errors.push({ message, ...fields }),
    }
    const { store, clock: ownClock } = node.process
    const random = new Dice(this.plan.seed, 100 + serial).bits
    node.runtime = await startRuntime({
      ...castOf(this, ownClock, serial),
      config: this.#config,
      store,
      clock: ownClock,
      random,
      logger,
    })
    return node
  }

  /** A call takes time on its way there and on its way back, so that its answer can be stale. */
  async #carry(node: Node, call: () => unknown): Promise<unknown> {
    const { dice, clock } = this
    // While a node starts, and while the checkers read, the clock stands still.
    const isSlow = this.plan.hasSlowStore && !this.isOver && this.nodes.includes(node)
    if (isSlow && dice.chance(0.25)) await clock.sleep(dice.pick(LATENCIES_MS))
    if (clock.now() < node.disconnectedUntilMs) throw new Outage('the connection is lost')
    const answer = await call()
    if (isSlow && dice.chance(0.25)) await clock.sleep(dice.pick(LATENCIES_MS))
    return answer
  }

  async #append(node: Node, store: Store, appends: Parameters<Store['append']>[0]): ReturnType<Store['append']> {
    const { dice, clock } = this
    if (clock.now() < this.#failsUntilMs) throw new Outage('the disk is full')
    if (!this.isCalm && --node.commitsLeft === 0) node.process.kill()
    // A process that dies in the middle of a commit may or may not have got it through.
    if (node.process.state() === 'killed' && (this.nodes.includes(node) ? dice.chance(0.5) : true)) return []
    const outcomes = await store.append(appends)
    const commit = { ...this.now(), process: node.serial }
    for (const [index, append] of appends.entries()) {
      if (outcomes[index] !== 'committed') continue
      const { sessionId, events, snapshot } = append
      this.#appended.push(append)
      const ledger = this.ledgerOf(sessionId)
      ledger.log.push(...events)
      ledger.commits.push(...events.map(() => commit))
      if (snapshot) ledger.snapshots.push({ seq: ledger.log.length, json: snapshot })
    }
    if (!node.losesAnswer || this.isCalm) return outcomes
    node.losesAnswer = false
    throw new Outage('the connection broke during the commit')
  }
}
