import type { Cluster, Head } from '../../stores/cluster.ts'
import type { Environment } from '../environment.ts'
import type { Journal } from '../sessions/journal.ts'

/** Keeps one session's journal up with what other processes commit. */
export class LogFollower {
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

  async #read(): Promise<void> {
    const journal = this.#journal
    const { id, seq, createdAt } = journal.committed
    const conflicts = journal.conflicts
    const [head = unusedHead(id)] = await this.#cluster.heads([id])
    if (seq > 0 && head.createdAt !== createdAt) return this.#onGone()
    const events = head.seq > seq ? await this.#env.store.read(id, seq, head.seq - seq) : []
    if (events.length > 0) await this.#env.plugins.loading(id, head.seq)
    await journal.betweenCommits(() => {
      // Our own commit or conflict has overtaken this read, which says nothing new of the owner.
      if (head.seq >= journal.committed.seq && conflicts === journal.conflicts) journal.absorb(events, head.owner)
    })
    if (conflicts !== journal.conflicts) await this.#read()
  }
}

export const unusedHead = (sessionId: string): Head => ({ sessionId, seq: 0, createdAt: '', owner: 'nobody' })
