import type { Append, AppendOutcome } from '../../stores/store.ts'
import type { Environment } from '../environment.ts'

const FAILURES_OF_THE_STORE = 2

/** One session's side of a commit. */
export interface CommitSource {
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
  readonly #env: Environment
  readonly #ready = new Set<CommitSource>()
  #isBusy = false

  constructor(env: Environment) {
    this.#env = env
  }

  request(writer: CommitSource): void {
    this.#ready.add(writer)
    this.#schedule()
  }

  #schedule(): void {
    if (this.#isBusy || this.#ready.size === 0) return
    this.#isBusy = true
    this.#env.clock.defer(() => void this.#commitReady())
  }

  async #commitReady(): Promise<void> {
    const writers = [...this.#ready]
    this.#ready.clear()
    try {
      await this.#commit(writers.map((writer) => writer.prepare()).filter((prepared) => prepared !== undefined))
    } finally {
      this.#isBusy = false
      this.#schedule()
    }
  }

  async #commit(group: readonly Prepared[]): Promise<void> {
    const failure = group.length > 0 ? await this.#append(group) : undefined
    if (!failure) return
    // One append that the store cannot take must not fail the others. Once several in a row fail alone, it is the store.
    let failuresInRow = group.length === 1 ? FAILURES_OF_THE_STORE : 0
    for (const prepared of group) {
      const own =
        failuresInRow < FAILURES_OF_THE_STORE ? await this.#append([afterFailure(prepared, failure.error)]) : failure
      failuresInRow = own ? failuresInRow + 1 : 0
      if (own) prepared.failed(own.error)
    }
  }

  /** Gives the failure if there is one, and otherwise reports each outcome. */
  async #append(group: readonly Prepared[]): Promise<{ error: unknown } | undefined> {
    const { store, clock, tally } = this.#env
    const startedMs = clock.now()
    let outcomes: AppendOutcome[]
    try {
      outcomes = await store.append(group.map(({ append }) => append))
    } catch (error) {
      tally.commitFailures++
      return { error }
    }
    tally.commits++
    tally.commitMs += clock.now() - startedMs
    for (const [index, prepared] of group.entries()) prepared.done(outcomes[index] ?? 'conflict')
    return undefined
  }
}

/**
 * The failed commit may have gone through all the same, and then a second try conflicts with it. Deciding its commands
 * again would repeat them, or refuse what was done.
 */
function afterFailure(prepared: Prepared, error: unknown): Prepared {
  return { ...prepared, done: (outcome) => (outcome === 'conflict' ? prepared.failed(error) : prepared.done(outcome)) }
}
