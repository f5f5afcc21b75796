import { type Command, decide } from '../core/decide.ts'
import { causeOf, TurnwiseError } from '../core/errors.ts'
import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import { isResting, nextTickMs } from '../core/work.ts'
import { summaryOf } from '../view/summary.ts'
import type { Committer, Prepared, Writer } from './committer.ts'
import type { Environment } from './environment.ts'
import { snapshotIfDue } from './snapshots.ts'

/** A command that has been decided and waits for its commit. */
export interface Entry {
  command: Command
  /** Whether it is tried again after a failed commit. A person's command is not: they are told instead. */
  persistent: boolean
  resolve(events: SessionEvent[]): void
  reject(error: unknown): void
}

export interface JournalObserver {
  /** Called when a decision has changed `head`. Only an abort may follow from it. */
  decided(): void
  /** Called after each commit, and after a decision that needed none. */
  committed(): void
  /** The store failed, and `head` is back at `committed`. These entries are still owed. */
  failed(owed: Entry[]): void
  /** Somebody else has written to the session, so this journal is closed. */
  superseded(): void
}

interface Decided {
  entry: Entry
  events: SessionEvent[]
}

/** Decides one session's commands at once and in order, and answers each only after its commit. */
export class Journal implements Writer {
  /** What the store holds. Only this is acted on or shown. */
  committed: SessionState
  /** What the store will hold once the pending commits are through. Commands are decided against it. */
  head: SessionState
  /** Whether decisions may start anything. */
  acting = true

  readonly #env: Environment
  readonly #committer: Committer
  readonly #observer: JournalObserver
  #pending: Decided[] = []
  #committing: Decided[] = []
  #closedBy: TurnwiseError | undefined

  constructor(env: Environment, committer: Committer, state: SessionState, observer: JournalObserver) {
    this.#env = env
    this.#committer = committer
    this.#observer = observer
    this.committed = state
    this.head = state
  }

  get isIdle(): boolean {
    return this.#pending.length === 0 && this.#committing.length === 0
  }

  /** The events that are decided and not yet committed. */
  uncommitted(): SessionEvent[] {
    return [...this.#committing, ...this.#pending].flatMap(({ events }) => events)
  }

  submit(entry: Entry): void {
    const { clock, random, rules } = this.#env
    let events: SessionEvent[]
    try {
      if (this.#closedBy) throw this.#closedBy
      const decided = decide(this.head, entry.command, {
        nowMs: clock.now(),
        entropy: random(),
        acting: this.acting,
        rules,
      })
      events = decided.events
      this.head = decided.state
    } catch (error) {
      entry.reject(error)
      return
    }
    if (events.length === 0 && this.isIdle) {
      entry.resolve(events)
      this.#observer.committed()
      return
    }
    this.#pending.push({ entry, events })
    this.#committer.request(this)
    this.#observer.decided()
  }

  prepare(): Prepared | undefined {
    const state = this.head
    const events = this.#pending.flatMap((decided) => decided.events)
    this.#committing = this.#pending
    this.#pending = []
    if (events.length === 0) {
      this.#answer()
      return undefined
    }
    const { plugins, hub, problems, tally } = this.#env
    const staged = plugins.stage({ events, state })
    const records = staged.flat()
    const summary = summaryOf(state)
    // A decision that could start nothing may have left something for the next owner to start.
    const wakeMs = this.acting && isResting(state) ? nextTickMs(state) : 0
    return {
      append: {
        sessionId: state.id,
        events,
        summary,
        wakeMs,
        snapshot: snapshotIfDue(this.committed, state),
        records,
      },
      done: (outcome) => {
        if (outcome === 'conflict') return this.#giveWay()
        this.committed = state
        problems.set('store', null)
        hub.publish(state.id, events, summary)
        tally.countEvents(events)
        if (records.length > 0) hub.recordsChanged(records.map(({ space }) => space))
        plugins.committed({ events, state }, staged)
        this.#answer()
      },
      failed: (error) => this.#rollBack(error),
    }
  }

  /** Refuses every later command, and resolves once the earlier ones are answered. */
  close(reason: TurnwiseError): Promise<void> {
    this.#closedBy ??= reason
    if (this.isIdle) return Promise.resolve()
    return new Promise((resolve) => {
      const done = (): void => resolve()
      this.#pending.push({
        entry: { command: { type: 'tick' }, persistent: false, resolve: done, reject: done },
        events: [],
      })
      this.#committer.request(this)
    })
  }

  #answer(): void {
    const answered = this.#committing
    this.#committing = []
    for (const { entry, events } of answered) entry.resolve(events)
    this.#observer.committed()
  }

  #takeBack(): Entry[] {
    const entries = [...this.#committing, ...this.#pending].map(({ entry }) => entry)
    this.#committing = []
    this.#pending = []
    this.head = this.committed
    return entries
  }

  #rollBack(cause: unknown): void {
    const message = `The store could not save this (${causeOf(cause)}), so it was not accepted. Try again once that is mended.`
    const error = new TurnwiseError('store_failed', message, { cause })
    this.#env.problems.set('store', `The store cannot save anything: ${causeOf(cause)}`)
    const entries = this.#takeBack()
    for (const entry of entries) if (!entry.persistent) entry.reject(error)
    this.#observer.failed(entries.filter(({ persistent }) => persistent))
  }

  #giveWay(): void {
    this.#closedBy ??= new TurnwiseError(
      'store_failed',
      'Another process changed this session at the same moment. Try again.',
    )
    for (const entry of this.#takeBack()) entry.reject(this.#closedBy)
    this.#observer.superseded()
  }
}
