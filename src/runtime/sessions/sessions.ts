import { causeOf, refuse, TurnwiseError } from '../../core/errors.ts'
import type { SessionState } from '../../core/state/index.ts'
import { nextTickMs } from '../../core/work.ts'
import type { Command } from '../../extended-core.ts'
import { deferred, withinTime } from '../clock.ts'
import type { Environment } from '../environment.ts'
import { Alarms } from './alarms.ts'
import { Committer } from './committer.ts'
import { Session } from './session.ts'
import { loadState, Unloadable } from './snapshots.ts'
import { BeingErased, isOutage } from './unstored-stops.ts'

const SWEEP_EVERY_MS = 30_000
/** Past this many, resting sessions leave memory without waiting for a sweep. */
const SESSIONS_KEPT = 5000
const TAKE_UP_RETRY_MS = 5000
/** Finding that out may take a whole log, so a session that cannot be opened is not tried again for this long. */
const UNLOADABLE_FOR_MS = 60_000
const STOP_RETRY_MS = 250
const LEFT_MEMORY = new TurnwiseError('closed', 'The session has left memory.')

interface Resident {
  loading: Promise<Session>
  session: Session | undefined
  users: number
  usedSinceSweep: boolean
}

/** Which sessions are in memory. One comes in when it is used or due, and leaves when it has rested for a while. */
export class Sessions {
  readonly #env: Environment
  readonly #holdsLease: () => boolean
  readonly #committer: Committer
  readonly #residents = new Map<string, Resident>()
  /** What the next copy of a session waits for: its erasure, or the last commit of a copy that was dropped. */
  readonly #departures = new Map<string, Promise<unknown>>()
  readonly #alarms: Alarms
  readonly #untriedStops = new Set<{ sessionId: string }>()
  readonly #unloadable = new Map<string, { error: Unloadable; untilMs: number }>()
  #cancelSweep: (() => void) | undefined
  #sweepAtSize = SESSIONS_KEPT
  #isClosed = false
  #isRestoring = false

  constructor(env: Environment, holdsLease: () => boolean) {
    this.#env = env
    this.#holdsLease = holdsLease
    this.#committer = new Committer(env)
    this.#alarms = new Alarms(env.clock, (sessionId) => this.#takeUp(sessionId))
  }

  get size(): number {
    return this.#residents.size
  }

  get isClosed(): boolean {
    return this.#isClosed
  }

  /** Takes up every session that was left unfinished, now or when it is due. */
  async takeUpUnfinished(): Promise<void> {
    for (const { sessionId, wakeMs } of await this.#env.store.unfinished()) this.#takeUpAt(sessionId, wakeMs)
  }

  /** Runs a task with the session in memory. Its `seq` is 0 if it doesn't exist yet. */
  async use<Value>(sessionId: string, task: (session: Session) => Value | Promise<Value>): Promise<Value> {
    if (this.#isClosed) refuse('closed', 'The runtime is closed.')
    const resident = this.#residents.get(sessionId) ?? this.#admit(sessionId)
    resident.users++
    resident.usedSinceSweep = true
    try {
      return await task(await resident.loading)
    } finally {
      resident.users--
      if (resident.session?.head.seq === 0) this.#evictIfResting(sessionId, resident)
    }
  }

  async whileRestoring(task: () => Promise<void>): Promise<void> {
    this.#isRestoring = true
    await task()
    this.#isRestoring = false
  }

  /** For a stop that could not even be decided, because the store could not be read. */
  keepTrying(sessionId: string, command: Command): void {
    const untried = { sessionId }
    this.#untriedStops.add(untried)
    const attempt = (): Promise<void> =>
      this.use(sessionId, async (session) => {
        await session.catchUp()
        if (!this.#untriedStops.has(untried)) return
        const stored = session.dispatch(command)
        this.#untriedStops.delete(untried)
        // Whatever waited for it, and is not called off, goes on.
        await Promise.all([stored, session.dispatch({ type: 'tick' }).catch(() => {})])
      }).catch((error: unknown) => {
        this.#untriedStops.delete(untried)
        if (isOutage(error) || error instanceof BeingErased) this.keepTrying(sessionId, command)
      })
    if (!this.#isClosed) this.#env.clock.after(STOP_RETRY_MS, () => void attempt(), { background: true })
  }

  /** The session, if it happens to be in memory. */
  peek(sessionId: string): Session | undefined {
    return this.#residents.get(sessionId)?.session
  }

  ownedIds(): string[] {
    return [...this.#residents].flatMap(([id, { session }]) => (session?.owner === 'me' ? [id] : []))
  }

  /** Nobody can object while the store is out of reach, so the undo windows that are open begin anew afterwards. */
  noticeOutage(): void {
    for (const { session } of this.#residents.values())
      if (session?.committed.actions.some(({ window }) => window?.waitsFor === 'time')) session.recover()
  }

  /** Aborts all work. Other processes take it over, or this one does under a new lease. */
  dropOwned(): void {
    for (const { session } of this.#residents.values()) if (session?.owner === 'me') this.#drop(session)
  }

  /** Aborts the session's work and runs `erase`. Whoever wants that id meanwhile waits, and finds it unused. */
  async erase(sessionId: string, session: Session | undefined, erase: () => Promise<void>): Promise<void> {
    const closed = session?.close(new BeingErased())
    const erasure = Promise.resolve(closed).then(async () => {
      await erase()
      // They are not meant for the next session with this id.
      for (const stop of this.#untriedStops) if (stop.sessionId === sessionId) this.#untriedStops.delete(stop)
    })
    this.#residents.delete(sessionId)
    this.#loadOnlyAfter(
      sessionId,
      erasure.catch(() => this.#takeUpAt(sessionId, 0)),
    )
    this.#setUnloadable(sessionId, undefined)
    await erasure
  }

  /** Lets running work finish for up to `graceMs`, then aborts it. The next start takes it up, as after a crash. */
  async close(graceMs: number): Promise<void> {
    this.#isClosed = true
    this.#cancelSweep?.()
    this.#alarms.close()
    const loaded = await Promise.allSettled([...this.#residents.values()].map(({ loading }) => loading))
    const sessions = loaded.flatMap((result) => (result.status === 'fulfilled' ? [result.value] : []))
    const drained = Promise.all(sessions.map((session) => session.drain()))
    if (graceMs > 0) await withinTime(this.#env.clock, graceMs, drained).catch(() => {})
    const reason = new TurnwiseError('closed', 'The runtime is closed.')
    await Promise.all([...sessions.map((session) => session.close(reason)), ...this.#departures.values()])
  }

  #admit(sessionId: string): Resident {
    if (this.#residents.size >= this.#sweepAtSize) this.#makeRoom()
    this.#alarms.clear(sessionId)
    const resident: Resident = { loading: this.#load(sessionId), session: undefined, users: 0, usedSinceSweep: true }
    this.#residents.set(sessionId, resident)
    resident.loading.then(
      (session) => {
        resident.session = session
      },
      () => this.#forget(sessionId, resident),
    )
    this.#scheduleSweep()
    return resident
  }

  #loadOnlyAfter(sessionId: string, departure: Promise<void>): void {
    const all = Promise.all([this.#departures.get(sessionId), departure]).then(() => {
      if (this.#departures.get(sessionId) === all) this.#departures.delete(sessionId)
    })
    this.#departures.set(sessionId, all)
  }

  async #load(sessionId: string): Promise<Session> {
    await this.#departures.get(sessionId)
    const state = await this.#loadState(sessionId)
    if (state.seq > 0) await this.#env.plugins.loading(sessionId, state.seq)
    const session: Session = new Session(this.#env, this.#committer, state, {
      holdsLease: this.#holdsLease,
      isRestoring: () => this.#isRestoring,
      keepTrying: (command) => this.keepTrying(sessionId, command),
      mustHoldBack: () =>
        (this.#untriedStops.size > 0 && [...this.#untriedStops].some((stop) => stop.sessionId === sessionId)) ||
        this.#env.plugins.holdBack(session.head),
      drop: () => this.#drop(session),
      giveUp: (why) => this.#giveUp(session, new Unloadable(sessionId, why)),
      revisit: (task) => void this.use(sessionId, task).catch(() => {}),
    })
    await (session.catchUp() ?? session.recover())
    if (session.isClosed) refuse('store_failed', 'This server cannot act for the session just now. Try again.')
    return session
  }

  async #loadState(sessionId: string): Promise<SessionState> {
    const known = this.#unloadable.get(sessionId)
    if (known && this.#env.clock.now() < known.untilMs) throw known.error
    try {
      const state = await loadState(this.#env, sessionId)
      if (known) this.#setUnloadable(sessionId, undefined)
      return state
    } catch (error) {
      if (error instanceof Unloadable) this.#setUnloadable(sessionId, error)
      throw error
    }
  }

  #setUnloadable(sessionId: string, error: Unloadable | undefined): void {
    const { clock, problems } = this.#env
    if (error) this.#unloadable.set(sessionId, { error, untilMs: clock.now() + UNLOADABLE_FOR_MS })
    else this.#unloadable.delete(sessionId)
    problems.set(`session/${sessionId}`, error?.message ?? null)
  }

  #drop(session: Session): void {
    const closed = session.close(
      new TurnwiseError('store_failed', 'Another server has taken this session over. Try again.'),
    )
    // Its last commit may fail with a stop in it, which must be waiting again before the next copy starts anything.
    const settled = closed.then(() => deferred(this.#env.clock))
    this.#loadOnlyAfter(session.id, settled)
    if (this.peek(session.id) === session) this.#residents.delete(session.id)
    this.#takeUpAt(session.id, this.#env.clock.now() + TAKE_UP_RETRY_MS)
  }

  #giveUp(session: Session, error: Unloadable): void {
    void session.close(error)
    if (this.peek(session.id) === session) this.#residents.delete(session.id)
    this.#env.plugins.unloaded(session.id)
    this.#setUnloadable(session.id, error)
  }

  #forget(sessionId: string, resident: Resident): void {
    if (this.#residents.get(sessionId) === resident) this.#residents.delete(sessionId)
  }

  #takeUpAt(sessionId: string, dueMs: number): void {
    if (!this.#isClosed) this.#alarms.set(sessionId, dueMs)
  }

  #takeUp(sessionId: string): void {
    const { clock, log } = this.#env
    this.use(sessionId, () => {}).catch((error: unknown) => {
      if (error instanceof Unloadable) return
      log.error({ sessionId, cause: causeOf(error) }, 'A session could not be taken up.')
      this.#takeUpAt(sessionId, clock.now() + TAKE_UP_RETRY_MS)
    })
  }

  #scheduleSweep(): void {
    const sweep = (): void => {
      this.#cancelSweep = undefined
      for (const [sessionId, resident] of this.#residents) {
        if (!resident.usedSinceSweep) this.#evictIfResting(sessionId, resident)
        resident.usedSinceSweep = false
      }
      if (this.#residents.size > 0) this.#scheduleSweep()
    }
    this.#cancelSweep ??= this.#env.clock.after(SWEEP_EVERY_MS, sweep, { background: true })
  }

  #makeRoom(): void {
    for (const [sessionId, resident] of this.#residents) {
      if (this.#residents.size <= SESSIONS_KEPT / 2) break
      this.#evictIfResting(sessionId, resident)
    }
    // If most are busy, looking again at every admission would be wasted.
    this.#sweepAtSize = Math.max(SESSIONS_KEPT, this.#residents.size * 2)
  }

  #evictIfResting(sessionId: string, resident: Resident): void {
    const { session, users } = resident
    if (users > 0 || !session?.isResting || this.#residents.get(sessionId) !== resident) return
    this.#residents.delete(sessionId)
    void session.close(LEFT_MEMORY)
    this.#env.plugins.unloaded(sessionId)
    const wakeMs = nextTickMs(session.committed)
    // In a cluster, whoever polls first takes up a session that is due.
    if (wakeMs !== null && !this.#env.store.cluster) this.#takeUpAt(sessionId, wakeMs)
  }
}
