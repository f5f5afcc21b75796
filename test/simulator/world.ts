import { TurnwiseError } from '../../src/index.ts'
import { TrueClock } from './clock.ts'
import { Dice } from './dice.ts'
import type { Moment } from './ledger.ts'
import { Ledgers } from './ledgers.ts'
import type { Fault, Plan } from './plan.ts'
import { Toolbox } from './toolbox.ts'

/** What the relation judge found of a reply to a plan. */
export interface Finding {
  plan: string
  reply: string
  relation: string
  found: Moment
}

/** A fault of the store that the run has caused. */
export class Outage extends Error {
  override readonly name = 'Outage'
}

/** What all parts of one run share: its plan, its time, its dice, and the record of what really happened. */
export class World {
  readonly plan: Plan
  readonly clock = new TrueClock()
  readonly ledgers = new Ledgers()
  readonly toolbox = new Toolbox()
  readonly findings: Finding[] = []
  readonly faults: { fault: Fault; struck: Moment }[] = []
  /** When each of the store's records was last written, by its space and key. */
  readonly recordsWrittenMs = new Map<string, number>()
  /** What the runtime threw or logged that it never should. */
  readonly errors: unknown[] = []
  readonly peopleDice: Dice
  readonly agentDice: Dice
  readonly dice: Dice
  /** The furthest that any server's clock has been ahead of the true time. */
  mostAheadMs = 0
  /** From then on no fault strikes, and the agent only replies. */
  faultsEnded: Moment | undefined
  /** Set while the checkers read. */
  isOver = false
  #order = 0

  constructor(plan: Plan) {
    this.plan = plan
    this.peopleDice = new Dice(plan.seed, 1)
    this.agentDice = new Dice(plan.seed, 2)
    this.dice = new Dice(plan.seed, 3)
  }

  now(): Moment {
    return { order: ++this.#order, ms: this.clock.now() }
  }

  /** A text that nothing else in the run has. */
  newMark(): string {
    return `<${++this.#order}>`
  }

  hasSuffered(...faults: Fault[]): boolean {
    return this.faults.some(({ fault }) => faults.includes(fault))
  }

  /** Takes note of an error, unless it is a refusal or one of the run's own faults. */
  readonly tolerate = (error: unknown): void => {
    if (!(error instanceof TurnwiseError || error instanceof Outage)) this.errors.push(error)
  }
}
