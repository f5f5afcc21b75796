import { causeOf } from '../../core/errors.ts'
import type { Cluster, ClusterNews, SessionHead } from '../../stores/cluster.ts'
import { repeat } from '../clock.ts'
import type { Environment } from '../environment.ts'
import type { Sessions } from '../sessions/sessions.ts'
import { Unloadable } from '../sessions/snapshots.ts'
import { Lease } from './lease.ts'
import { LOOK_AHEAD_MS, POLL_EVERY_MS } from './look-ahead.ts'
import { unusedHead } from './shared-session.ts'

/** Bounded, so that the survivors share a dead process's sessions. */
const ADOPTED_AT_ONCE = 1000
const LIST_DELAY_MS = 100
const POLLS_PER_RECORD_CHECK = 5

/** This process's part in a shared store: its lease, the sessions and duties that it takes over, and others' news. */
export class Coordinator {
  readonly lease: Lease
  readonly #env: Environment
  readonly #cluster: Cluster
  readonly #sessions: Sessions
  readonly #forget: (sessionId: string) => Promise<void>
  readonly #changedElsewhere = new Set<string>()
  /** When the session was created that each group of followers began with. */
  readonly #followedSince = new WeakMap<object, string>()
  #stopPolling: (() => void) | undefined
  #polls = 0

  /** `forget` drops what this process keeps about a session that another has erased. */
  constructor(env: Environment, cluster: Cluster, sessions: Sessions, forget: (sessionId: string) => Promise<void>) {
    this.#env = env
    this.#cluster = cluster
    this.#sessions = sessions
    this.#forget = forget
    this.lease = new Lease(env, cluster, {
      unreachable: () => sessions.noticeOutage(),
      lost() {
        env.duties.hold([])
        sessions.dropOwned()
      },
    })
  }

  async join(): Promise<void> {
    this.#cluster.subscribe((news) => this.#hear(news))
    await this.lease.start()
  }

  async startPolling(): Promise<void> {
    await this.#poll()
    this.#stopPolling = repeat(this.#env.clock, POLL_EVERY_MS, () =>
      this.#poll().catch((error: unknown) => this.#warn(error)),
    )
  }

  stop(): void {
    this.#stopPolling?.()
    this.lease.stop()
  }

  /** Finds whatever the news has missed, and takes over from the dead. */
  async #poll(): Promise<void> {
    const { clock, duties, broadcaster } = this.#env
    if (!this.lease.isHeld || this.#sessions.isClosed) return
    const owned = await this.#cluster.adopt(clock.now() + LOOK_AHEAD_MS, ADOPTED_AT_ONCE)
    const ownedIds = new Set(owned.map(({ sessionId }) => sessionId))
    const others = [...new Set([...broadcaster.followedIds(), ...this.#sessions.ownedIds()])].filter(
      (id) => !ownedIds.has(id),
    )
    const heads = new Map(
      (others.length > 0 ? await this.#cluster.heads(others) : []).map((head) => [head.sessionId, head]),
    )
    for (const head of [...owned, ...others.map((id) => heads.get(id) ?? unusedHead(id))]) {
      this.#noticeErasure(head)
      this.#compare(head)
    }

    const held = duties.names.length > 0 ? await this.#cluster.claimDuties(duties.names) : []
    if (this.lease.isHeld && !this.#sessions.isClosed) duties.hold(held)
    if (++this.#polls % POLLS_PER_RECORD_CHECK === 0) broadcaster.recordsChanged()
  }

  /** A follower must not read on into a later session with the same id, even if the news of the erasure was lost. */
  #noticeErasure({ sessionId, createdAt }: SessionHead): void {
    const { broadcaster } = this.#env
    const followers = broadcaster.followersOf(sessionId)
    if (!followers) return
    if ((this.#followedSince.get(followers) ?? createdAt) !== createdAt) broadcaster.endFollowers(sessionId, 'erased')
    else if (createdAt !== '') this.#followedSince.set(followers, createdAt)
  }

  #compare({ sessionId, seq, owner }: SessionHead): void {
    const session = this.#sessions.peek(sessionId)
    const isCurrent = session ? session.committed.seq === seq && session.owner === owner : owner !== 'me'
    if (!isCurrent) this.#catchUp(sessionId)
    else if (!session) this.#env.broadcaster.movedOn(sessionId, seq)
  }

  #hear({ appended = [], erased, spaces }: ClusterNews): void {
    const { broadcaster } = this.#env
    if (this.#sessions.isClosed) return
    for (const [sessionId, seq] of appended) {
      const session = this.#sessions.peek(sessionId)
      if (!session) broadcaster.movedOn(sessionId, seq)
      // A copy that nobody here runs or follows can catch up when it is next used.
      else if (session.committed.seq < seq && (session.isOwnedOrBusy || broadcaster.followersOf(sessionId)))
        this.#catchUp(sessionId)
      if (broadcaster.isWatched) this.#relist(sessionId)
    }
    if (erased !== undefined) {
      if (this.#sessions.peek(erased)) this.#catchUp(erased)
      broadcaster.erased(erased)
      this.#forget(erased).catch((error: unknown) => this.#warn(error))
    }
    if (spaces) broadcaster.recordsChanged(spaces)
  }

  #catchUp(sessionId: string): void {
    this.#sessions.use(sessionId, (session) => session.catchUp()).catch((error: unknown) => this.#warn(error))
  }

  /** Sessions that have just changed are at the top of the list, so one read serves many. */
  #relist(sessionId: string): void {
    const { clock, store, broadcaster } = this.#env
    const changed = this.#changedElsewhere
    const publish = async (): Promise<void> => {
      const ids = new Set(changed)
      changed.clear()
      for (const summary of await store.list({ limit: 100 + 4 * ids.size }))
        if (ids.has(summary.id)) broadcaster.listChanged(summary)
    }
    if (changed.size === 0)
      clock.after(LIST_DELAY_MS, () => publish().catch((error: unknown) => this.#warn(error)), { background: true })
    changed.add(sessionId)
  }

  #warn(error: unknown): void {
    // A session that cannot be opened is among the problems already.
    if (!this.#sessions.isClosed && !(error instanceof Unloadable))
      this.#env.log.warn({ cause: causeOf(error) }, 'Keeping up with the other servers failed.')
  }
}
