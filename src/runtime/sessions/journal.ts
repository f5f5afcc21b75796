import { causeOf, TurnwiseError } from '../../core/errors.ts'
import type { SessionState } from '../../core/state/index.ts'
import { type Command, decide, type SessionEvent } from '../../extended-core.ts'
import type { OwningProcess } from '../../stores/cluster.ts'
import { summaryOf } from '../../view/summary.ts'
import type { Environment } from '../environment.ts'
import { ClockJumps } from './clock-jumps.ts'
import { type DecidedSubmission, stageCommit } from './commits.ts'
import type { CommitSource, Committer, Prepared } from './committer.ts'
import { replay } from './snapshots.ts'
import type { Submission } from './submission.ts'
import { HeldUnstored, whatHolds } from './unstored-stops.ts'

export interface JournalObserver {
  /** A decision has changed `head`. Only an abort may follow from it. */
  decided(): void
  /** Called after each commit, and after a decision that needed none. */
  committed(): void
  /** A decision has thrown what is no refusal, and nothing has changed. Gives what the command's sender is told. */
  faulted(command: Command, error: unknown): TurnwiseError
  /** The store failed, and `head` is back at `committed`. These submissions are still owed. */
  failed(owed: Submission[]): void
  /** Gives the submission by which a stop that could not be stored is tried again. */
  holding(command: Command): Submission
  /** Whether such a stop, or a recovery, has yet to be decided. Until then, no decision starts anything. */
  holdsBack(): boolean
  /** Another process has written first. Nothing more is committed until `absorb` or `rollBack`. */
  conflicted(): void
  /** Another process's events, or a change of owner, have been taken in. These submissions must be decided again. */
  absorbed(undecided: Submission[], formerOwner: OwningProcess): void
}

const OVERTAKEN = 'Another server changed this session at the same moment. Try again.'

/** Decides one session's commands at once and in order, and answers each only after its commit. */
export class Journal implements CommitSource {
  /** What the store holds. Only this is acted on or shown. */
  committed: SessionState
  /** What the store will hold once the pending commits are through. Commands are decided against it. */
  head: SessionState
  owner: OwningProcess
  /** While the process shuts down, decisions start nothing. */
  isDraining = false
  conflicts = 0

  readonly #env: Environment
  readonly #committer: Committer
  readonly #observer: JournalObserver
  readonly #jumps: ClockJumps
  #pending: DecidedSubmission[] = []
  #committing: DecidedSubmission[] = []
  #afterCommit: (() => void)[] = []
  #isBehind = false
  #closedBy: TurnwiseError | undefined

  constructor(env: Environment, committer: Committer, state: SessionState, observer: JournalObserver) {
    this.#env = env
    this.#committer = committer
    this.#observer = observer
    this.committed = state
    this.head = state
    this.#jumps = new ClockJumps(env.clock)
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

  submit(submission: Submission): void {
    const { clock, random, settings, plugins } = this.#env
    const nowMs = clock.now()
    this.noticeJump(nowMs)
    let events: SessionEvent[]
    try {
      if (this.#closedBy) throw this.#closedBy
      const decided = decide(this.head, submission.command, {
        nowMs,
        entropy: random(),
        acting: this.#mayStart,
        settings,
        plugins,
      })
      events = decided.events
      this.head = decided.state
    } catch (error) {
      submission.reject(error instanceof TurnwiseError ? error : this.#observer.faulted(submission.command, error))
      return
    }
    if (events.length === 0 && this.isIdle) {
      submission.resolve(events)
      this.#observer.committed()
      return
    }
    this.#pending.push({ submission, events })
    this.#committer.request(this)
    this.#observer.decided()
  }

  /** A window is measured in elapsed time, so a jump is logged before anything is decided by the new reading. */
  noticeJump(nowMs: number): void {
    const byMs = this.#jumps.look(nowMs)
    if (byMs === 0 || this.head.seq === 0 || !this.#isActing) return
    const reject = (): void => this.#jumps.forget(byMs)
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
    const guest = this.owner === 'other'
    const commit = { events, before: this.committed, state }
    const { append, announce } = stageCommit(this.#env, commit, this.#committing, { guest, couldStart: this.#mayStart })
    return {
      append,
      done: (outcome) => {
        if (outcome === 'conflict') return this.#giveWay()
        this.committed = state
        if (this.#env.store.cluster && !guest) this.owner = append.wakeMs === 0 ? 'me' : 'nobody'
        announce()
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
  absorb(stored: readonly SessionEvent[], owner: OwningProcess): void {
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
    for (const submission of this.#takeBack()) {
      if (submission.survives?.(events) ?? true) undecided.push(submission)
      else submission.reject(new TurnwiseError('store_failed', OVERTAKEN))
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
    for (const { submission, events } of [...this.#committing, ...this.#pending]) {
      const held = submission.persistent ? undefined : whatHolds(submission.command, events)
      if (submission.persistent) owed.push(submission)
      else if (held) owed.push(this.#observer.holding(held))
      if (!submission.persistent) submission.reject(held ? new HeldUnstored(error, held !== submission.command) : error)
    }
    this.#takeBack()
    this.#observer.failed(owed)
    this.#endCommit()
  }

  /** Refuses every later command, and resolves once the earlier ones are answered. */
  close(reason: TurnwiseError): Promise<void> {
    this.#closedBy ??= reason
    if (this.#isBehind) for (const submission of this.#takeBack()) submission.reject(reason)
    if (this.isIdle) return Promise.resolve()
    return new Promise((resolve) => {
      const done = (): void => resolve()
      this.#pending.push({
        submission: { command: { type: 'tick' }, persistent: false, resolve: done, reject: done },
        events: [],
      })
      this.#committer.request(this)
    })
  }

  #answer(): void {
    const answered = this.#committing
    this.#committing = []
    for (const { submission, events } of answered) submission.resolve(events)
    this.#observer.committed()
    this.#endCommit()
  }

  #endCommit(): void {
    if (this.#afterCommit.length > 0) for (const task of this.#afterCommit.splice(0)) task()
  }

  #takeBack(): Submission[] {
    const submissions = [...this.#committing, ...this.#pending].map(({ submission }) => submission)
    this.#committing = []
    this.#pending = []
    this.#isBehind = false
    this.head = this.committed
    return submissions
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
