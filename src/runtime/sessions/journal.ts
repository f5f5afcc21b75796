import { type Command, decide } from '../../core/decide.ts'
import { causeOf, TurnwiseError } from '../../core/errors.ts'
import type { SessionEvent } from '../../core/events/index.ts'
import type { SessionState } from '../../core/state.ts'
import { isResting, nextTickMs } from '../../core/work.ts'
import type { Owner } from '../../stores/cluster.ts'
import type { Content, RecordChange } from '../../stores/store.ts'
import { summaryOf } from '../../view/summary.ts'
import { isDueSoon } from '../cluster/look-ahead.ts'
import type { Environment } from '../environment.ts'
import { spendingRecords } from '../limits/day-budgets.ts'
import { loadRecords } from '../limits/quotas.ts'
import type { Committer, Prepared, Writer } from './committer.ts'
import { replay, snapshotIfDue } from './snapshots.ts'
import { HeldUnstored, whatHolds } from './unstored-stops.ts'

/** A command on its way to a commit. */
export interface Submission {
  command: Command
  /** Whether it is tried again after a failed commit. A person's command is not: they are told instead. */
  persistent: boolean
  /** Whether it may be decided again after these events of another process. Default: yes. */
  survives?(events: readonly SessionEvent[]): boolean
  /** What its attachments refer to, which is committed with its events. */
  contents?: readonly Content[]
  /** What is committed together with its events, if it has any. */
  records?(events: readonly SessionEvent[]): readonly RecordChange[]
  resolve(events: SessionEvent[]): void
  reject(error: unknown): void
}

export interface JournalObserver {
  /** A decision has changed `head`. Only an abort may follow from it. */
  decided(): void
  /** Called after each commit, and after a decision that needed none. */
  committed(): void
  /** The store failed, and `head` is back at `committed`. These entries are still owed. */
  failed(owed: Submission[]): void
  /** Gives the entry by which a stop that could not be stored is tried again. */
  holding(command: Command): Submission
  /** Whether such a stop, or a recovery, has yet to be decided. Until then, no decision starts anything. */
  holdsBack(): boolean
  /** Another process has written first. Nothing more is committed until `absorb` or `rollBack`. */
  conflicted(): void
  /** Another process's events, or a change of owner, have been taken in. These entries must be decided again. */
  absorbed(undecided: Submission[], formerOwner: Owner): void
}

interface Decided {
  entry: Submission
  events: SessionEvent[]
}

const SMALLEST_JUMP_MS = 250

const OVERTAKEN = 'Another server changed this session at the same moment. Try again.'

/** Decides one session's commands at once and in order, and answers each only after its commit. */
export class Journal implements Writer {
  /** What the store holds. Only this is acted on or shown. */
  committed: SessionState
  /** What the store will hold once the pending commits are through. Commands are decided against it. */
  head: SessionState
  owner: Owner
  /** While the process shuts down, decisions start nothing. */
  isDraining = false
  conflicts = 0

  readonly #env: Environment
  readonly #committer: Committer
  readonly #observer: JournalObserver
  #pending: Decided[] = []
  #committing: Decided[] = []
  #afterCommit: (() => void)[] = []
  #isBehind = false
  /** The clock's setting at the last decision: what it read, less the time that had passed. */
  #settingMs: number
  #closedBy: TurnwiseError | undefined

  constructor(env: Environment, committer: Committer, state: SessionState, observer: JournalObserver) {
    this.#env = env
    this.#committer = committer
    this.#observer = observer
    this.committed = state
    this.head = state
    this.#settingMs = env.clock.now() - env.clock.elapsed()
    this.owner = env.store.cluster ? 'other' : 'me'
  }

  get isIdle(): boolean {
    return this.#pending.length === 0 && this.#committing.length === 0
  }

  get #isActing(): boolean {
    return !this.isDraining && this.owner !== 'other'
  }

  get #mayStart(): boolean {
    return this.#isActing && !this.#observer.holdsBack()
  }

  /** The events that are decided and not yet committed. */
  uncommitted(): SessionEvent[] {
    return [...this.#committing, ...this.#pending].flatMap(({ events }) => events)
  }

  submit(entry: Submission): void {
    const { clock, random, rules } = this.#env
    const nowMs = clock.now()
    this.#noticeJump(nowMs - clock.elapsed())
    let events: SessionEvent[]
    try {
      if (this.#closedBy) throw this.#closedBy
      const decided = decide(this.head, entry.command, {
        nowMs,
        entropy: random(),
        acting: this.#mayStart,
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

  /** A window is measured in elapsed time, so a jump is logged before anything is decided by the new reading. */
  #noticeJump(settingMs: number): void {
    const byMs = Math.round(settingMs - this.#settingMs)
    if (Math.abs(byMs) < SMALLEST_JUMP_MS) return
    this.#settingMs = settingMs
    if (this.head.seq === 0 || !this.#isActing) return
    // One that the store doesn't take is noticed again.
    const reject = (): void => {
      this.#settingMs -= byMs
    }
    this.submit({ command: { type: 'clock_jumped', byMs }, persistent: false, resolve() {}, reject })
  }

  prepare(): Prepared | undefined {
    if (this.#isBehind) return undefined
    const state = this.head
    const events: SessionEvent[] = []
    for (const decided of this.#pending) for (const event of decided.events) events.push(event)
    this.#committing = this.#pending
    this.#pending = []
    if (events.length === 0) {
      this.#answer()
      return undefined
    }
    const { plugins, broadcaster, histories, problems, tally, store } = this.#env
    const commit = { events, before: this.committed, state }
    const staged = plugins.stage(commit)
    const records = [...staged.flat(), ...spendingRecords(commit), ...loadRecords(this.committed, state)]
    for (const { entry, events } of this.#committing)
      if (entry.records && events.length > 0) records.push(...entry.records(events))
    const summary = summaryOf(state)
    const guest = this.owner === 'other'
    // A decision that could start nothing may have left something for an owner to start.
    const dueMs = this.#mayStart && isResting(state) ? nextTickMs(state) : 0
    const wakeMs = isDueSoon(this.#env, dueMs) ? 0 : dueMs
    return {
      append: {
        sessionId: state.id,
        events,
        summary,
        wakeMs,
        guest,
        snapshot: snapshotIfDue(this.committed, state),
        records,
        contents: this.#committing.flatMap(({ entry }) => entry.contents ?? []),
      },
      done: (outcome) => {
        if (outcome === 'conflict') return this.#giveWay()
        this.committed = state
        if (store.cluster && !guest) this.owner = wakeMs === 0 ? 'me' : 'nobody'
        problems.set('store', null)
        histories.committed(state, events)
        broadcaster.publish(state.id, events, summary)
        tally.countCommit(commit)
        if (records.length > 0) broadcaster.recordsChanged(records.map(({ space }) => space))
        plugins.committed(commit, staged)
        this.#answer()
      },
      failed: (error) => this.rollBack(error),
    }
  }

  /** Runs a task at a moment when no commit of this session is under way. */
  betweenCommits(task: () => void): Promise<void> {
    return new Promise((resolve, reject) => {
      const run = (): void => {
        try {
          resolve(task())
        } catch (error) {
          reject(error)
        }
      }
      if (this.#committing.length === 0) run()
      else this.#afterCommit.push(run)
    })
  }

  /** Takes in what the store holds now. Only between commits. */
  absorb(stored: readonly SessionEvent[], owner: Owner): void {
    const events = stored.filter(({ seq }) => seq > this.committed.seq)
    const formerOwner = this.owner
    if (this.#closedBy) return
    if (events.length === 0 && owner === formerOwner) {
      if (this.#isBehind) this.rollBack(new Error('it refused an append without a reason'))
      return
    }
    this.committed = replay(this.committed, events)
    this.#env.histories.committed(this.committed, events)
    this.owner = owner
    const undecided: Submission[] = []
    for (const entry of this.#takeBack()) {
      if (entry.survives?.(events) ?? true) undecided.push(entry)
      else entry.reject(new TurnwiseError('store_failed', OVERTAKEN))
    }
    if (events.length > 0) this.#env.broadcaster.publish(this.committed.id, events, summaryOf(this.committed))
    this.#observer.absorbed(undecided, formerOwner)
  }

  /** Undoes every decision that is not committed. Only between commits, or to fail the one under way. */
  rollBack(cause: unknown): void {
    const message = `The store could not save this (${causeOf(cause)}). Try again once that is mended.`
    const error = new TurnwiseError('store_failed', message, { cause })
    this.#env.problems.set('store', `The store cannot save anything: ${causeOf(cause)}`)
    const owed: Submission[] = []
    for (const { entry, events } of [...this.#committing, ...this.#pending]) {
      const held = entry.persistent ? undefined : whatHolds(entry.command, events)
      if (entry.persistent) owed.push(entry)
      else if (held) owed.push(this.#observer.holding(held))
      if (!entry.persistent) entry.reject(held ? new HeldUnstored(error, held !== entry.command) : error)
    }
    this.#takeBack()
    this.#observer.failed(owed)
    this.#endCommit()
  }

  /** Refuses every later command, and resolves once the earlier ones are answered. */
  close(reason: TurnwiseError): Promise<void> {
    this.#closedBy ??= reason
    if (this.#isBehind) for (const entry of this.#takeBack()) entry.reject(reason)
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
    this.#endCommit()
  }

  #endCommit(): void {
    if (this.#afterCommit.length > 0) for (const task of this.#afterCommit.splice(0)) task()
  }

  #takeBack(): Submission[] {
    const entries = [...this.#committing, ...this.#pending].map(({ entry }) => entry)
    this.#committing = []
    this.#pending = []
    this.#isBehind = false
    this.head = this.committed
    return entries
  }

  #giveWay(): void {
    this.#pending = [...this.#committing, ...this.#pending]
    this.#committing = []
    this.#isBehind = true
    this.conflicts++
    if (this.#closedBy) void this.close(this.#closedBy)
    else this.#observer.conflicted()
    this.#endCommit()
  }
}
