import type { TurnwiseError } from '../../core/errors.ts'
import type { SessionState } from '../../core/state/index.ts'
import { isResting, nextTickMs } from '../../core/work.ts'
import type { Command, SessionEvent } from '../../extended-core.ts'
import type { OwningProcess } from '../../stores/cluster.ts'
import type { Delta } from '../../view/types.ts'
import { SharedSession } from '../cluster/shared-session.ts'
import type { Environment } from '../environment.ts'
import { Arrivals } from '../messages/arrivals.ts'
import { Supervisor } from '../workers/supervisor.ts'
import type { WorkerSession } from '../workers/worker-session.ts'
import { TickTimer } from './alarms.ts'
import type { Committer } from './committer.ts'
import { reportFault } from './faults.ts'
import { Journal } from './journal.ts'
import { Resubmitter } from './resubmitter.ts'
import type { Submission } from './submission.ts'
import { heldSubmission } from './unstored-stops.ts'

const ignore = (): void => {}

/** What a session needs of whoever keeps it in memory. */
export interface SessionKeeper {
  /** Whether this process may still start work. */
  holdsLease(): boolean
  /** This copy is of no more use: the session was erased, or another process has taken it over. */
  drop(): void
  /** The session cannot even be halted, so it is taken out of service for a while. */
  giveUp(why: string): void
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
export class Session implements WorkerSession {
  readonly id: string
  readonly env: Environment
  readonly arrivals = new Arrivals()

  readonly #keeper: SessionKeeper
  readonly #journal: Journal
  readonly #supervisor: Supervisor
  readonly #resubmitter: Resubmitter
  readonly #timer: TickTimer
  /** Set if other processes use the same store. */
  readonly #shared: SharedSession | undefined
  #closedBy: TurnwiseError | undefined
  #hasLackedLease = false

  constructor(env: Environment, committer: Committer, state: SessionState, keeper: SessionKeeper) {
    this.id = state.id
    this.env = env
    this.#keeper = keeper
    this.#supervisor = new Supervisor(this)
    this.#journal = new Journal(env, committer, state, {
      decided: () => this.#supervisor.abortStale(),
      committed: () => this.#followState(),
      faulted: (command, error) => this.#halt(command, error),
      failed: (owed) => this.#waitForStore(owed),
      holding: (command) => heldSubmission(command, keeper.keepTrying),
      holdsBack: () => this.#waitsForLease() || this.#resubmitter.holdsBack || keeper.mustHoldBack(),
      conflicted: () => (this.#shared ? this.#shared.resolveConflict() : keeper.drop()),
      absorbed: (undecided, formerOwner) => this.#decideAgain(undecided, formerOwner),
    })
    this.#resubmitter = new Resubmitter(env.clock, {
      submit: (submission) => this.#journal.submit(submission),
      recover: () => this.recover(),
      resubmitted: (wereHeldBack) => {
        if ((this.owner === 'me' || wereHeldBack) && this.head.seq > 0) this.#nudge({ type: 'tick' })
      },
    })
    this.#timer = new TickTimer(env.clock, () => {
      this.#supervisor.flush()
      this.#nudge({ type: 'tick' })
    })
    this.#shared = env.store.cluster && new SharedSession(env, env.store.cluster, this.#journal, keeper.drop)
  }

  get committed(): SessionState {
    return this.#journal.committed
  }

  get head(): SessionState {
    return this.#journal.head
  }

  get owner(): OwningProcess {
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
    return this.#isAllStored && (this.#shared ? this.owner !== 'me' : isResting(this.committed))
  }

  get #isAllStored(): boolean {
    return this.#journal.isIdle && !this.#resubmitter.isWaitingForStore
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
    return this.#shared?.catchUp()
  }

  dispatch(command: Command, more?: Pick<Submission, 'survives' | 'contents' | 'records'>): Promise<SessionEvent[]> {
    return new Promise((resolve, reject) => {
      this.#resubmitter.tryStoreAgain()
      // What has been streamed comes before whatever this command does to it.
      this.#supervisor.flush()
      this.#journal.submit({ command, persistent: false, ...more, resolve, reject })
    })
  }

  commitPending(): Promise<unknown> | undefined {
    this.#supervisor.flush()
    return this.#isAllStored ? undefined : this.dispatch({ type: 'tick' }).catch(ignore)
  }

  report(command: Command): Promise<SessionEvent[]> {
    return new Promise((resolve, reject) =>
      this.#resubmitter.submitInOrder({ command, persistent: true, resolve, reject }),
    )
  }

  tell(command: Command, records?: Submission['records']): void {
    this.#resubmitter.submitInOrder({ command, records, persistent: true, resolve: ignore, reject: ignore })
  }

  tellLate(command: Command): void {
    this.#keeper.revisit((session) => {
      if (session.head.salt === this.head.salt) session.tell(command)
    })
  }

  recover(): void {
    if (this.owner !== 'me' || this.committed.seq === 0) return
    this.#nudge(
      this.#keeper.isRestoring() ? { type: 'restored' } : { type: 'recover', alive: this.#supervisor.survivors() },
    )
  }

  /** Starts nothing more, and resolves when what is running has ended. */
  drain(): Promise<void> {
    this.#journal.isDraining = true
    this.#timer.set(null)
    return this.#supervisor.idle()
  }

  /** Aborts its work and refuses every later command. Resolves once the earlier ones are answered. */
  close(reason: TurnwiseError): Promise<void> {
    this.#journal.isDraining = true
    this.#supervisor.flush()
    this.#closedBy ??= reason
    const closed = this.#journal.close(reason)
    this.#supervisor.abortAll()
    this.#timer.set(null)
    this.#resubmitter.close(reason)
    return closed
  }

  /** Submits a command that follows from the state, and so needs no second try. */
  #nudge(command: Command): void {
    this.#journal.submit({ command, persistent: false, resolve: ignore, reject: ignore })
  }

  /** A step that started without a lease would be dropped at once, and count as cut off. A tick ends the wait. */
  #waitsForLease(): boolean {
    this.#hasLackedLease ||= !this.#keeper.holdsLease()
    return this.#hasLackedLease
  }

  #followState(): void {
    const { isUnderWay, isWaitingForStore } = this.#resubmitter
    if (this.#closedBy || isUnderWay || isWaitingForStore || this.owner === 'other') return
    if (this.owner === 'me' && !this.#keeper.holdsLease()) {
      this.#keeper.drop()
      return
    }
    if (this.#hasLackedLease && this.#keeper.holdsLease()) {
      this.#hasLackedLease = false
      this.#nudge({ type: 'tick' })
    }
    this.#supervisor.reconcile()
    // The clock may have been set during the commit, and the timer would then be off by as much.
    this.#journal.noticeJump(this.env.clock.now())
    this.#shared?.releaseIfResting()
    const isTimed = this.owner === 'me' && !this.#journal.isDraining && !this.#keeper.mustHoldBack()
    this.#timer.set(isTimed ? nextTickMs(this.committed) : null)
  }

  #decideAgain(undecided: Submission[], formerOwner: OwningProcess): void {
    if (formerOwner === 'me' && this.owner === 'other') {
      this.#keeper.drop()
      for (const submission of undecided) submission.reject(this.#closedBy)
      return
    }
    this.#supervisor.abortStale()
    if (!this.#resubmitter.isWaitingForStore) this.#resubmitter.resubmit(undecided, formerOwner !== 'me')
  }

  #waitForStore(owed: Submission[]): void {
    if (this.#closedBy) {
      for (const submission of owed) submission.reject(this.#closedBy)
      return
    }
    this.#timer.set(null)
    this.#resubmitter.waitForStore(owed)
  }

  /** A fault of ours costs this session its turn, and no other session anything. */
  #halt({ type }: Command, error: unknown): TurnwiseError {
    const told = reportFault(this.env, this.id, type, error)
    const reason = this.head.paused?.reason
    // A timer that meets the fault again would otherwise go off for ever.
    const wouldSpin = type === 'tick' && (reason === 'fault' || reason === 'restore')
    if (type === 'halt' || wouldSpin) this.#keeper.giveUp(told.message)
    else if (this.head.seq > 0 && reason !== 'fault') this.tell({ type: 'halt' })
    return told
  }
}
