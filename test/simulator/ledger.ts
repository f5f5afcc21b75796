import type { ActionResult, Answer, Gate, Json, Message, SessionEvent, SessionView, Step } from '../../src/index.ts'
import { emptyView, reduceView } from './internals.ts'
import type { Person } from './people.ts'
import type { Move } from './plan.ts'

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
  /** The message, action, question or wake that it is about. */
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
  /** For a message in a chat app. */
  thread?: string
  wake?: WakeRequest
  /** The id that a new wake got. */
  wakeId?: string
  beforeTurn?: number
  forkId?: string
}

export interface WakeRequest {
  /** No other request has it. */
  note: string
  dueMs: number
  everyMs?: number
  times: number
  isReminder: boolean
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
  wakes: Step['wakes']
  wakeSet?: WakeRequest & { id: string }
  cancelledWakeId?: string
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
  /** For a fork: whose copy it is, how many events of that it has, and when it was finished. */
  origin: { original: Ledger; cutSeq: number; forked: Moment } | undefined
  erased: Moment | undefined
  /** For an id that a deletion has freed: whether people have yet to notice that, or have gone on under another. */
  vacancy: 'new' | 'abandoned' | undefined

  readonly #eventsByType = new Map<string, SessionEvent[]>()
  /** The views that have been asked for, the shortest first. Each next one starts from the nearest of them. */
  #views: SessionView[]
  #calls = { seq: 0, byStepId: new Map<string, StepCall | undefined>() }

  constructor(sessionId: string) {
    this.sessionId = sessionId
    this.#views = [emptyView(sessionId)]
  }

  /** The view of somebody who has followed every event. */
  get view(): SessionView {
    return this.viewAt(this.log.length)
  }

  viewAt(seq: number): SessionView {
    const index = this.#views.findLastIndex((view) => view.seq <= seq)
    const nearest = this.#views[index] as SessionView
    if (nearest.seq === seq) return nearest
    const view = reduceView(nearest, this.log.slice(nearest.seq, seq))
    this.#views.splice(index + 1, 0, view)
    return view
  }

  record({ events, snapshot }: { events: readonly SessionEvent[]; snapshot?: string }, commit: Commit): void {
    for (const event of events) {
      this.log.push(event)
      this.commits.push(commit)
      const ofType = this.#eventsByType.get(event.type)
      if (ofType) ofType.push(event)
      else this.#eventsByType.set(event.type, [event])
    }
    if (snapshot) this.snapshots.push({ seq: this.log.length, json: snapshot })
  }

  /** For an input whose answer says nothing about this session, though it may have counted here. */
  noteUnanswered(input: Input): void {
    this.inputs.push({ ...input, answered: undefined, refusal: undefined, held: undefined, receipt: undefined })
  }

  /** Forgets what happened after a backup, as the store does that is restored from it. */
  rewind(backedUp: Moment, restored: Moment): void {
    const { log, commits, snapshots, inputs, steps, runs, permits } = this
    const before = {
      inputs: inputs.splice(0),
      steps: steps.splice(0),
      runs: runs.splice(0),
      permits: permits.splice(0),
    }
    const kept = commits.splice(0).filter(({ order }) => order < backedUp.order)
    const events = log.splice(0).slice(0, kept.length)
    this.#eventsByType.clear()
    this.#views = this.#views.filter(({ seq }) => seq <= kept.length)
    this.#calls.seq = -1
    for (const [index, event] of events.entries()) this.record({ events: [event] }, kept[index] as Commit)
    snapshots.length = snapshots.filter(({ seq }) => seq <= log.length).length
    this.#inherit(before, backedUp)
    this.restores.push({ restored, seq: log.length })
  }

  /** The ledger of a fork. It has this one's past, so that every checker can read it like any other. */
  fork(sessionId: string, copied: readonly SessionEvent[], forked: Commit): Ledger {
    const fork = new Ledger(sessionId)
    fork.origin = { original: this, cutSeq: copied.length, forked }
    for (const event of copied) fork.record({ events: [event] }, this.commits[event.seq - 1] ?? forked)
    fork.#inherit(this, this.commits[copied.length] ?? forked)
    return fork
  }

  /** Whether something happened in this session itself, and not in the one that it was forked from. */
  isOwn({ order }: Pick<Moment, 'order'>): boolean {
    return order >= (this.origin?.forked.order ?? 0)
  }

  #inherit(
    { inputs, steps, runs, permits }: Pick<Ledger, 'inputs' | 'steps' | 'runs' | 'permits'>,
    until: Moment,
  ): void {
    const isPast = (moment: Moment | undefined) => moment !== undefined && moment.order < until.order
    for (const input of inputs.filter(({ issued }) => isPast(issued))) {
      if (isPast(input.answered)) this.inputs.push(input)
      else this.noteUnanswered(input)
    }
    this.steps.push(...steps.filter(({ began }) => isPast(began)))
    this.runs.push(...runs.filter(({ began }) => isPast(began)))
    this.permits.push(...permits.filter(({ granted }) => isPast(granted)))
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
    return [
      ...this.eventsOf('approval_requested').filter((event) => event.actionId === actionId),
      ...this.eventsOf('undo_window_opened').filter((event) => event.actionIds.includes(actionId)),
    ].sort((a, b) => a.seq - b.seq)
  }

  /** The event that a real run followed from. */
  startOf({ actionId, began }: ToolCall): SessionEvent<'action_started'> | undefined {
    return this.eventsOf('action_started').findLast(
      (start) => start.actionId === actionId && this.commitOf(start).order < began.order,
    )
  }

  eventsOf<Type extends SessionEvent['type']>(type: Type): readonly SessionEvent<Type>[] {
    return (this.#eventsByType.get(type) ?? []) as SessionEvent<Type>[]
  }

  commitOf({ seq }: { seq: number }): Commit {
    return this.commits[seq - 1] as Commit
  }

  /** The name that somebody has in this session, which a namesake may have forced on them. */
  nameOf({ id, role }: Person): string | undefined {
    return this.view.people.find((other) => other.id === id && other.role === role)?.name
  }

  isParticipant(name: string | undefined): boolean {
    return this.view.people.some((person) => person.name === name && person.role === 'participant')
  }

  /** The real call behind a step, if any of its text reached the log. */
  callOf(stepId: string): StepCall | undefined {
    if (this.#calls.seq !== this.log.length) {
      const steps = this.view.turns.flatMap((turn) => turn.steps)
      const callWith = (text: string) => this.steps.find(({ mark }) => text.startsWith(mark))
      this.#calls = { seq: this.log.length, byStepId: new Map(steps.map(({ id, text }) => [id, callWith(text)])) }
    }
    return this.#calls.byStepId.get(stepId)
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

export const wasAccepted = ({ answered, refusal }: Input): boolean => answered !== undefined && refusal === undefined
