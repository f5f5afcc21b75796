import { isSamePerson } from '../../src/core/people/people.ts'
import type { Relation } from '../../src/core/vocabulary.ts'
import type { ActionResult, Answer, Gate, Json, Message, Person, SessionEvent, SessionView } from '../../src/index.ts'
import { emptyView, reduceView } from '../../src/view/reduce.ts'
import type { Move } from './plan.ts'

/** Marks what a participant must never read. */
export const SECRET = 'SECRET'

/** When something really happened: its place in the order of all things, and the true time. */
export interface Moment {
  order: number
  ms: number
}

export interface Commit extends Moment {
  /** Which process made it. */
  process: number
}

/** Something that a person did. Without `answered` they never heard back. */
export interface Input {
  move: Move
  by: Person
  issued: Moment
  /** The process that it went to. */
  process: number
  answered?: Moment
  refusal?: string
  /** When they were told that it could not be stored, and holds all the same. */
  held?: Moment
  /** The message, action or question that it is about. */
  target?: string
  text?: string
  args?: Json
  /** The showing that an approval names. */
  announcedSeq?: number
  /** For a stop, what its sender still had under way. */
  unsentIds?: string[]
  /** For a message that was long under way. */
  slow?: SlowMessage
  receipt?: { number: number; duplicate: boolean }
}

export interface SlowMessage {
  id: string
  by: Person
  written: Moment
  /** Whether it says when it was written, as a channel's does. Otherwise only its sender knows of it. */
  isDated: boolean
}

/** A real call of the agent or a tool. Its `mark` is in all that it writes, so the record of it can be found. */
export interface Call {
  mark: string
  began: Moment
  process: number
  messages: Message[]
  ending?: 'returned' | 'threw'
  ended?: Moment
  wasAborted?: boolean
}

export interface StepCall extends Call {
  results: ActionResult[]
  answers: Answer[]
  text: string
  tokens: number
  /** Whose turn it was told that it is. */
  person: Person
  /** The actions that it was told are with an operator, and what it proposed and took back. */
  waitingIds: string[]
  proposed: { tool: string; args: Json }[]
  withdrawnIds: string[]
  recommends?: true
  /** The messages of earlier turns, as its summary and its history gave them. */
  recalled?: string
}

export interface ToolCall extends Call {
  actionId: string
  args: Json
  /** What its tool would have said of it at the moment when it was called. */
  gate: Gate
  preview?: string
  fault?: 'error' | 'failed' | 'unknown'
}

/** From one commit to another, or to the end. */
export interface Span<Type extends SessionEvent['type']> {
  first: SessionEvent<Type>
  last: SessionEvent | undefined
  from: number
  until: number
}

/** What really happened in one session, as its people, its agent, its tools and the store saw it. */
export class Ledger {
  readonly sessionId: string
  readonly log: SessionEvent[] = []
  /** For each event of the log, its commit. */
  readonly commits: Commit[] = []
  readonly snapshots: { seq: number; json: string }[] = []
  readonly inputs: Input[] = []
  readonly steps: StepCall[] = []
  readonly runs: ToolCall[] = []
  readonly permits: { description: string; granted: Moment }[] = []
  readonly underWay = new Set<SlowMessage>()
  /** Each time that a backup took the store's place, with the length of the log in it. */
  readonly restores: { restored: Moment; seq: number }[] = []
  /** The view once the faults had stopped, before any operator came to decide what waited. */
  leftAlone: SessionView | undefined
  #view: SessionView

  constructor(sessionId: string) {
    this.sessionId = sessionId
    this.#view = emptyView(sessionId)
  }

  /** The view of somebody who has followed every event. */
  get view(): SessionView {
    if (this.#view.seq < this.log.length) this.#view = reduceView(this.#view, this.log.slice(this.#view.seq))
    return this.#view
  }

  viewAt(seq: number): SessionView {
    return reduceView(emptyView(this.sessionId), this.log.slice(0, seq))
  }

  /** Forgets what happened after a backup, as the store does that is restored from it. */
  rewind(backedUp: Moment, restored: Moment): void {
    const isKept = ({ order }: Moment) => order < backedUp.order
    const keep = <Item>(items: Item[], keeps: (item: Item) => boolean) =>
      items.splice(0, Infinity, ...items.filter(keeps))
    keep(this.commits, isKept)
    this.log.length = this.commits.length
    keep(this.snapshots, ({ seq }) => seq <= this.log.length)
    keep(this.inputs, ({ issued }) => isKept(issued))
    keep(this.steps, ({ began }) => isKept(began))
    keep(this.runs, ({ began }) => isKept(began))
    keep(this.permits, ({ granted }) => isKept(granted))
    for (const input of this.inputs) {
      if (input.answered && !isKept(input.answered))
        Object.assign(input, { answered: undefined, refusal: undefined, held: undefined, receipt: undefined })
    }
    this.#view = emptyView(this.sessionId)
    this.restores.push({ restored, seq: this.log.length })
  }

  /** Each stretch from an event of one type to the next of the others. */
  spansOf<Type extends SessionEvent['type']>(type: Type, ...endedBy: SessionEvent['type'][]): Span<Type>[] {
    return this.eventsOf(type).map((first) => {
      const last = this.log.slice(first.seq).find((event) => endedBy.includes(event.type))
      return { first, last, from: this.commitOf(first).order, until: last ? this.commitOf(last).order : Infinity }
    })
  }

  /** Whether a person had the floor at any time while this was on its way. */
  metTakeOver({ issued, answered }: Input): boolean {
    return this.spansOf('taken_over', 'given_back').some(
      ({ from, until }) => from < (answered?.order ?? Infinity) && issued.order < until,
    )
  }

  /** Each time that an action was put before people. */
  showingsOf(actionId: string): SessionEvent[] {
    return this.log.filter(
      (event) =>
        (event.type === 'approval_requested' && event.actionId === actionId) ||
        (event.type === 'undo_window_opened' && event.actionIds.includes(actionId)),
    )
  }

  /** The event that a real run followed from. */
  startOf({ actionId, began }: ToolCall): SessionEvent<'action_started'> | undefined {
    return this.eventsOf('action_started').findLast(
      (start) => start.actionId === actionId && this.commitOf(start).order < began.order,
    )
  }

  eventsOf<Type extends SessionEvent['type']>(type: Type): SessionEvent<Type>[] {
    return this.log.filter((event) => event.type === type) as SessionEvent<Type>[]
  }

  commitOf({ seq }: { seq: number }): Commit {
    return this.commits[seq - 1] as Commit
  }

  /** The name that somebody has in this session, which a namesake may have forced on them. */
  nameOf(person: Person): string | undefined {
    return this.view.people.find((other) => isSamePerson(other, person))?.name
  }

  isParticipant(name: string | undefined): boolean {
    return this.view.people.some((person) => person.name === name && person.role === 'participant')
  }

  /** The real call behind a step, if any of its text reached the log. */
  callOf(stepId: string): StepCall | undefined {
    const text = this.view.turns.flatMap(({ steps }) => steps).find(({ id }) => id === stepId)?.text
    return this.steps.find(({ mark }) => text?.startsWith(mark))
  }

  /** Whether a round of the turn gave up. */
  wasCutShort(turnId: string | undefined): boolean {
    return this.eventsOf('round_failed').some((event) => event.turnId === turnId)
  }

  /** The inputs that may have counted: accepted, or never answered. */
  inputsOf(...moves: Move[]): Input[] {
    return this.inputs.filter(({ move, refusal }) => moves.includes(move) && refusal === undefined)
  }

  /** Those, and the ones that hold although they were refused. */
  heededOf(...moves: Move[]): Input[] {
    return this.inputs.filter(({ move, refusal, held }) => moves.includes(move) && (refusal === undefined || held))
  }
}

export interface Finding {
  plan: string
  reply: string
  relation: Relation
  found: Moment
}

export class Violation extends Error {}

export function demand(holds: unknown, otherwise: string): asserts holds {
  if (!holds) throw new Violation(otherwise)
}

export const wasAccepted = ({ answered, refusal }: Input): boolean => answered !== undefined && refusal === undefined
