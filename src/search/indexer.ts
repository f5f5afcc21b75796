import { present } from '../core/invariants.ts'
import type { Clock } from '../runtime/clock.ts'
import type { Pacer } from '../runtime/limits/pacer.ts'
import type { Logger } from '../runtime/log.ts'
import type { IndexUpdate, Lag, Mark, SearchIndex } from '../stores/search-index.ts'
import type { Store } from '../stores/store.ts'
import { changesBy, changesSkippingTo, type IndexChanges } from './passages.ts'

/** What indexing and searching use of a runtime. */
export interface IndexerParts {
  store: Store
  pacer: Pacer
  clock: Clock
  log: Logger
}

const LAGS_AT_ONCE = 5000
const MARKS_AT_ONCE = 32
const PIECE_EVENTS = 400
const PIECE_BYTES = 32 * 1024
/** How much is written at once, which is how long SQLite holds up everything else. */
const SLICE_CHARS = 8000
/** What a passage or a session costs, however short it is. */
const ROW_CHARS = 40

/** By pacer, since each runtime has its own, while several may share a store. */
const indexers = new WeakMap<Pacer, Indexer>()

/** A runtime's one indexer, which its searches and its background work share; undefined if the store has no index. */
export function indexerOf(parts: IndexerParts): Indexer | undefined {
  const { searchIndex } = parts.store
  if (searchIndex && !indexers.has(parts.pacer)) indexers.set(parts.pacer, new Indexer(parts, searchIndex))
  return indexers.get(parts.pacer)
}

/**
 * Brings the index up to the logs, in small slices. It learns from the store alone what is left to do, and a mark moves
 * together with its passages, so a crash loses nothing and any number of processes can do this at once.
 */
export class Indexer {
  readonly index: SearchIndex
  readonly #parts: IndexerParts
  #lastSlice: Promise<unknown> = Promise.resolve()

  constructor(parts: IndexerParts, index: SearchIndex) {
    this.#parts = parts
    this.index = index
  }

  /**
   * Indexes all that was committed before the call, and says whether it got through. `between` is awaited between two
   * slices, and ends the work by giving false.
   */
  async catchUp(between: () => Promise<boolean>): Promise<boolean> {
    for (let isFirst = true; ; ) {
      const lags = await this.index.behind(LAGS_AT_ONCE)
      const isAll = lags.length < LAGS_AT_ONCE
      const writes = this.#writes(lags)
      for (let isDone = lags.length === 0; !isDone; isFirst = false) {
        if (!isFirst && !(await between())) return false
        isDone = await this.#inTurn(async () => (await writes.next()).value === true)
      }
      if (isAll) return true
    }
  }

  /** Resolves when no slice is under way. */
  idle(): Promise<unknown> {
    return this.#lastSlice
  }

  #inTurn<Value>(slice: () => Promise<Value>): Promise<Value> {
    const done = this.#lastSlice.then(slice)
    this.#lastSlice = done.catch(() => {})
    return done
  }

  /** Does one slice at each step, and gives whether it was the last. */
  async *#writes(lags: readonly Lag[]): AsyncGenerator<boolean> {
    const left = [...lags]
    const refused = new Set<string>()
    while (true) {
      const slice = left.splice(0, MARKS_AT_ONCE)
      const marks = await this.index.marks(slice.map(({ sessionId }) => sessionId))
      const updates: (IndexUpdate & IndexChanges)[] = []
      let chars = 0
      for (const { sessionId, ticket, seq } of slice) {
        if (chars >= SLICE_CHARS) break
        const mark = marks.get(sessionId)
        const { added, ...changes } = await this.#nextChanges(sessionId, mark, seq)
        const address = { sessionId, ticket, fromSeq: mark?.seq ?? 0 }
        // The further parts of a long text go ahead of its mark, one at a time.
        for (const passage of added.filter(({ part }) => part > 0)) {
          if (!(await this.index.update([{ ...address, removed: [], added: [passage], moved: [] }]))[0]) break
          yield false
        }
        const firstParts = added.filter(({ part }) => part === 0)
        updates.push({ ...address, ...changes, added: firstParts })
        chars += firstParts.reduce((sum, { words }) => sum + words.length + ROW_CHARS, ROW_CHARS)
      }
      const outcomes = await this.index.update(updates)
      left.unshift(...slice.splice(updates.length))
      for (const [place, { sessionId, ticket, fromSeq, mark }] of updates.entries()) {
        const { seq } = present(slice[place], "an update's session")
        // Another indexer may have moved the mark. If it is refused at the same mark again, the session is gone.
        const attempt = `${fromSeq} ${ticket}`
        // A long session goes to the back, so that it holds up no other.
        if (outcomes[place] ? mark.seq < seq : !refused.has(attempt)) left.push({ sessionId, ticket, seq })
        if (!outcomes[place]) refused.add(attempt)
      }
      yield left.length === 0
    }
  }

  async #nextChanges(sessionId: string, mark: Mark | undefined, lastSeq: number): Promise<IndexChanges> {
    const { store, log } = this.#parts
    if (mark && mark.seq >= lastSeq)
      return { removed: [], added: [], moved: [], mark: { seq: mark.seq, state: mark.state } }
    const after = mark?.seq ?? 0
    // Any other error is the store's, and worth another try.
    const events = await store
      .read(sessionId, after, PIECE_EVENTS, PIECE_BYTES)
      .catch((error: unknown) => (error instanceof SyntaxError ? [] : Promise.reject(error)))
    try {
      if (events.at(-1)?.seq === after + events.length) return changesBy(sessionId, mark, events)
    } catch (error) {
      if (!(error instanceof TypeError)) throw error
    }
    if (await store.load(sessionId)) log.warn({ sessionId, after }, 'The rest of a damaged log cannot be searched.')
    return changesSkippingTo(lastSeq, mark)
  }
}
