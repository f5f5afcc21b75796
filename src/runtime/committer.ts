import type { Append, AppendOutcome, Store } from '../stores/store.ts'
import type { Clock } from './clock.ts'

/** One session's side of a commit. */
export interface Writer {
  /** Gives all that is ready to be committed, and how to report on it; undefined if there is nothing. */
  prepare(): Prepared | undefined
}

export interface Prepared {
  append: Append
  done(outcome: AppendOutcome): void
  failed(error: unknown): void
}

/** Gathers the appends of all sessions into shared commits, one at a time, so that they share one sync to disk. */
export class Committer {
  readonly #store: Store
  readonly #clock: Clock
  readonly #ready = new Set<Writer>()
  #isBusy = false

  constructor(store: Store, clock: Clock) {
    this.#store = store
    this.#clock = clock
  }

  request(writer: Writer): void {
    this.#ready.add(writer)
    this.#schedule()
  }

  #schedule(): void {
    if (this.#isBusy || this.#ready.size === 0) return
    this.#isBusy = true
    this.#clock.defer(() => void this.#commitReady())
  }

  async #commitReady(): Promise<void> {
    const writers = [...this.#ready]
    this.#ready.clear()
    try {
      await this.#commit(writers.flatMap((writer) => writer.prepare() ?? []))
    } finally {
      this.#isBusy = false
      this.#schedule()
    }
  }

  async #commit(group: readonly Prepared[]): Promise<void> {
    if (group.length === 0) return
    let outcomes: AppendOutcome[]
    try {
      outcomes = await this.#store.append(group.map(({ append }) => append))
    } catch (error) {
      // One append that the store cannot take must not fail the others.
      if (group.length > 1) for (const prepared of group) await this.#commit([prepared])
      else group[0]?.failed(error)
      return
    }
    for (const [index, prepared] of group.entries()) prepared.done(outcomes[index] ?? 'conflict')
  }
}
