import type { Command } from '../../core/decide.ts'
import { TurnwiseError } from '../../core/errors.ts'
import type { SessionEvent } from '../../core/events/index.ts'
import type { SessionState } from '../../core/state.ts'
import type { StopFinding } from '../../core/vocabulary.ts'
import { isResting, nextTickMs } from '../../core/work.ts'
import type { Owner } from '../../stores/cluster.ts'
import type { Delta } from '../../view/types.ts'
import type { Judgement, TimedText } from '../agent/judges.ts'
import { LogFollower } from '../cluster/log-follower.ts'
import { isDueSoon } from '../cluster/look-ahead.ts'
import type { Environment } from '../environment.ts'
import { traceOf } from '../log.ts'
import { Supervisor } from '../workers/supervisor.ts'
import { LONGEST_WAIT_MS } from './alarms.ts'
import type { Committer } from './committer.ts'
import { Journal, type Submission } from './journal.ts'
import { callsOff } from './unstored-stops.ts'

const STORE_RETRY_MS = 1000

const ignore = (): void => {}

/** What a session needs of whoever keeps it in memory. */
export interface Home {
  /** Whether this process may still start work. */
  holdsLease(): boolean
  /** This copy is of no more use: the session was erased, or another process has taken it over. */
  drop(): void
  /** Whether the store has just been found to be a backup, so that nothing in it may be taken up. */
  isRestoring(): boolean
  /** Tries a command again and again, with whichever copy of the session there is then, until the store takes it. */
  keepTrying(command: Command): void
  /** Whether nothing may start yet, since a stop is still unstored or a plugin says so. */
  mustHoldBack(): boolean
  /** Runs a task with the session, bringing it back into memory if it has left. */
  revisit(task: (session: Session) => void): void
}

/** One session while it is in memory: commands go in, and after each commit its work and its timer follow the state. */
export class Session {
  readonly id: string
  readonly env: Environment
  /** What the stop judge is still thinking about, by message id. */
  readonly screenings = new Map<string, PromiseLike<Judgement<StopFinding>>>()
  /** The latest messages, once the pause judge has needed them. */
  recentMessages: TimedText[] | undefined

  readonly #home: Home
  readonly #journal: Journal
  readonly #supervisor: Supervisor
  readonly #follower: LogFollower | undefined
  #timer: { dueMs: number; cancel: () => void } | undefined
  /** While the store is failing: the reports that it still has to take. */
  #outage: { owed: Submission[]; cancelRetry: () => void } | undefined
  #line: Promise<unknown> = Promise.resolve()
  #isRedeciding = false
  #holdsBack = false
  #closedBy: TurnwiseError | undefined

  constructor(env: Environment, committer: Committer, state: SessionState, home: Home) {
    const { store } = env
    this.id = state.id
    this.env = env
    this.#home = home
    this.#supervisor = new Supervisor(this)
    this.#journal = new Journal(env, committer, state, {
      decided: () => this.#supervisor.abortStale(),
      committed: () => this.#followState(),
      failed: (owed) => this.#waitForStore(owed),
      holding: (command) => this.#holding(command),
      holdsBack: () => this.#holdsBack || home.mustHoldBack(),
      conflicted: () => this.#resolveConflict(),
      absorbed: (undecided, formerOwner) => this.#decideAgain(undecided, formerOwner),
    })
    this.#follower = store.cluster && new LogFollower(env, store.cluster, this.#journal, home.drop)
  }

  get committed(): SessionState {
    return this.#journal.committed
  }

  get head(): SessionState {
    return this.#journal.head
  }

  get owner(): Owner {
    return this.#journal.owner
  }

  get isOwnedOrBusy(): boolean {
    return this.owner === 'me' || !this.#journal.isIdle
  }

  get isClosed(): boolean {
    return this.#closedBy !== undefined
  }

  /** Whether it can leave memory with nothing lost. */
  get isResting(): boolean {
    return this.#journal.isIdle && !this.#outage && (this.#follower ? this.owner !== 'me' : isResting(this.committed))
  }

  uncommitted(): SessionEvent[] {
    return this.#journal.uncommitted()
  }

  /** All that the running steps and tools have streamed. */
  streamed(): Delta[] {
    return this.#supervisor.streamed()
  }

  /** Takes in whatever other processes have committed. Where there are none, there is nothing to wait for. */
  catchUp(): Promise<void> | undefined {
    return this.#follower?.catchUp()
  }

  /** Runs tasks one after another, so that a command that must first look something up is not overtaken. */
  inOrder<Value>(task: () => Value | Promise<Value>): Promise<Value> {
    const result = this.#line.then(task)
    this.#line = result.catch(ignore)
    return result
  }

  /** Decides a command now, and resolves to its events once they are committed. */
  dispatch(command: Command, more?: Pick<Submission, 'survives' | 'contents' | 'records'>): Promise<SessionEvent[]> {
    return new Promise((resolve, reject) => {
      this.#resumeAfterOutage()
      // What has been streamed comes before whatever this command does to it.
      this.#supervisor.flush()
      this.#journal.submit({ command, persistent: false, ...more, resolve, reject })
    })
  }

  /** Commits what has been streamed and decided so far. Where there is nothing, there is nothing to wait for. */
  commitPending(): Promise<unknown> | undefined {
    this.#supervisor.flush()
    return this.#journal.isIdle && !this.#outage ? undefined : this.dispatch({ type: 'tick' }).catch(ignore)
  }

  /** Like `dispatch`, for what a step, tool or judge has to say: it waits out a failing store. */
  report(command: Command): Promise<SessionEvent[]> {
    return new Promise((resolve, reject) => this.#submitReport({ command, persistent: true, resolve, reject }))
  }

  /** A report that nobody waits for. */
  tell(command: Command, records?: Submission['records']): void {
    this.#submitReport({
      command,
      records,
      persistent: true,
      resolve: ignore,
      reject: (error) => this.#logFault(command, error),
    })
  }

  /** A report from work that was aborted, which may come after the session has left memory or been deleted. */
  tellLate(command: Command): void {
    this.#home.revisit((session) => {
      if (session.head.salt === this.head.salt) session.tell(command)
    })
  }

  /** Takes up a session that nobody was acting for, or whose work was lost. */
  recover(): void {
    if (this.owner !== 'me' || this.committed.seq === 0) return
    this.#nudge(
      this.#home.isRestoring() ? { type: 'restored' } : { type: 'recover', alive: this.#supervisor.survivors() },
    )
  }

  /** Starts nothing more, and resolves when what is running has ended. */
  drain(): Promise<void> {
    this.#journal.isDraining = true
    this.#setTimer(null)
    return this.#supervisor.idle()
  }

  /** Aborts its work and refuses every later command. Resolves once the earlier ones are answered. */
  close(reason: TurnwiseError): Promise<void> {
    this.#journal.isDraining = true
    this.#supervisor.flush()
    this.#closedBy ??= reason
    const closed = this.#journal.close(reason)
    this.#supervisor.abortAll()
    this.#setTimer(null)
    this.#outage?.cancelRetry()
    for (const entry of this.#outage?.owed.splice(0) ?? []) entry.reject(reason)
    return closed
  }

  /** It outlives this copy of the session, which goes if the outage costs the process its lease. */
  #holding(command: Command): Submission {
    const reject = (error: unknown): void => {
      if (error instanceof TurnwiseError && error.code === 'store_failed') this.#home.keepTrying(command)
    }
    return { command, persistent: true, resolve: ignore, reject }
  }

  #submitReport(entry: Submission): void {
    if (this.#outage && !this.#closedBy) this.#outage.owed.push(entry)
    else this.#journal.submit(entry)
  }

  /** Submits a command that follows from the state, and so needs no second try. */
  #nudge(command: Command): void {
    this.#journal.submit({
      command,
      persistent: false,
      resolve: ignore,
      reject: (error) => this.#logFault(command, error),
    })
  }

  #followState(): void {
    if (this.#closedBy || this.#isRedeciding || this.#outage || this.owner === 'other') return
    if (this.owner === 'me' && !this.#home.holdsLease()) {
      this.#home.drop()
      return
    }
    this.#supervisor.reconcile()
    const isTimed = this.owner === 'me' && !this.#journal.isDraining && !this.#home.mustHoldBack()
    this.#setTimer(isTimed ? nextTickMs(this.committed) : null)
    if (this.#follower) this.#releaseIfResting()
  }

  /** An owner's own commit gives a resting session up. One that another process brought to rest needs this. */
  #releaseIfResting(): void {
    const journal = this.#journal
    const { committed } = journal
    if (this.owner !== 'me' || !journal.isIdle || journal.isDraining || !isResting(committed)) return
    if (isDueSoon(this.env, nextTickMs(committed))) return
    journal.owner = 'nobody'
    this.#setTimer(null)
    // If this fails, the next poll finds the session still ours.
    this.env.store.cluster?.release(this.id, committed.seq, nextTickMs(committed)).catch(ignore)
  }

  #setTimer(dueMs: number | null): void {
    if ((this.#timer?.dueMs ?? null) === dueMs) return
    this.#timer?.cancel()
    this.#timer = undefined
    if (dueMs === null) return
    const { clock } = this.env
    const cancel = clock.after(Math.min(dueMs - clock.now(), LONGEST_WAIT_MS), () => {
      this.#timer = undefined
      this.#supervisor.flush()
      this.#nudge({ type: 'tick' })
    })
    this.#timer = { dueMs, cancel }
  }

  #resolveConflict(): void {
    const rollBack = (error: unknown): Promise<void> =>
      this.#journal.betweenCommits(() => this.#journal.rollBack(error))
    if (this.#follower) this.#follower.catchUp().catch(rollBack)
    else this.#home.drop()
  }

  #decideAgain(undecided: Submission[], formerOwner: Owner): void {
    if (formerOwner === 'me' && this.owner === 'other') {
      this.#home.drop()
      for (const entry of undecided) entry.reject(this.#closedBy)
      return
    }
    this.#supervisor.abortStale()
    if (this.#outage) return
    this.#resubmit(undecided, formerOwner !== 'me')
  }

  /** No work starts until all are decided: until then, the head lacks a stop that has already aborted something. */
  #resubmit(entries: readonly Submission[], afterDowntime: boolean): void {
    const holdsBack = afterDowntime || entries.some(({ command, persistent }) => persistent && callsOff(command))
    this.#isRedeciding = true
    this.#holdsBack = holdsBack
    if (afterDowntime) this.recover()
    for (const entry of entries) this.#journal.submit(entry)
    this.#holdsBack = false
    this.#isRedeciding = false
    if ((this.owner === 'me' || holdsBack) && this.head.seq > 0) this.#nudge({ type: 'tick' })
  }

  #waitForStore(owed: Submission[]): void {
    if (this.#closedBy) {
      for (const entry of owed) entry.reject(this.#closedBy)
      return
    }
    this.#setTimer(null)
    this.#outage ??= { owed: [], cancelRetry: this.env.clock.after(STORE_RETRY_MS, () => this.#resumeAfterOutage()) }
    this.#outage.owed.unshift(...owed)
  }

  /** Nobody could object while the store was failing, so it is treated like any other downtime. */
  #resumeAfterOutage(): void {
    const outage = this.#outage
    if (!outage) return
    outage.cancelRetry()
    this.#outage = undefined
    this.#resubmit(outage.owed, true)
  }

  #logFault({ type }: Command, error: unknown): void {
    if (error instanceof TurnwiseError) return
    this.env.log.error({ sessionId: this.id, command: type, ...traceOf(error) }, 'A command failed.')
  }
}
