import { isResting, nextTickMs } from '../../core/work.ts'
import type { Cluster, SessionHead } from '../../stores/cluster.ts'
import type { Environment } from '../environment.ts'
import type { Journal } from '../sessions/journal.ts'
import { isDueSoon } from './look-ahead.ts'

/** One session in a store that several processes share: it takes in their commits, and gives the session up when it rests. */
export class SharedSession {
  readonly #env: Environment
  readonly #cluster: Cluster
  readonly #journal: Journal
  readonly #onGone: () => void
  #running: Promise<unknown> = Promise.resolve()
  #next: Promise<void> | undefined

  constructor(env: Environment, cluster: Cluster, journal: Journal, onGone: () => void) {
    this.#env = env
    this.#cluster = cluster
    this.#journal = journal
    this.#onGone = onGone
  }

  /** Resolves once the journal has all that was committed before the call. Callers share a read that has not begun. */
  catchUp(): Promise<void> {
    this.#next ??= this.#running.then(() => {
      this.#next = undefined
      return this.#read()
    })
    this.#running = this.#next.catch(() => {})
    return this.#next
  }

  /** Our append has met another process's. If what they wrote cannot be read, ours fails like any other. */
  resolveConflict(): void {
    this.catchUp().catch((error: unknown) => this.#journal.betweenCommits(() => this.#journal.rollBack(error)))
  }

  /** An owner's own commit gives a resting session up. One that another process brought to rest needs this. */
  releaseIfResting(): void {
    const journal = this.#journal
    const { committed } = journal
    if (journal.owner !== 'me' || !journal.isIdle || journal.isDraining || !isResting(committed)) return
    const dueMs = nextTickMs(committed)
    if (isDueSoon(this.#env, dueMs)) return
    journal.owner = 'nobody'
    // If this fails, the next poll finds the session still ours.
    this.#cluster.release(committed.id, committed.seq, dueMs).catch(() => {})
  }

  async #read(): Promise<void> {
    const journal = this.#journal
    const { id, seq, createdAt } = journal.committed
    const conflicts = journal.conflicts
    const head = await this.#headOf(id)
    if (seq > 0 && head.createdAt !== createdAt) return this.#onGone()
    const events = head.seq > seq ? await this.#env.store.read(id, seq, head.seq - seq) : []
    // Had it been erased meanwhile, an old state would meet the head's owner, and work that is long over would run again.
    if (head.seq > seq && (await this.#headOf(id)).createdAt !== head.createdAt) return this.#onGone()
    if (events.length > 0) await this.#env.plugins.loading(id, head.seq)
    await journal.betweenCommits(() => {
      // Our own commit or conflict has overtaken this read, which says nothing new of the owner.
      if (head.seq >= journal.committed.seq && conflicts === journal.conflicts) journal.absorb(events, head.owner)
    })
    if (conflicts !== journal.conflicts) await this.#read()
  }

  async #headOf(id: string): Promise<SessionHead> {
    const [head = unusedHead(id)] = await this.#cluster.heads([id])
    return head
  }
}

export const unusedHead = (sessionId: string): SessionHead => ({ sessionId, seq: 0, createdAt: '', owner: 'nobody' })
