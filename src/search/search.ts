import { may } from '../core/people/rights.ts'
import type { Person } from '../core/vocabulary.ts'
import { traceOf } from '../runtime/log.ts'
import { type ListQuery, matchesFilter } from '../stores/listing.ts'
import type { FoundPassage, Scope, SearchIndex } from '../stores/search-index.ts'
import type { Store } from '../stores/store.ts'
import { summaryFor } from '../view/audience/projection.ts'
import type { SessionSummary } from '../view/types.ts'
import { audiencesOf } from './audiences.ts'
import { type Indexer, type IndexerParts, indexerOf } from './indexer.ts'
import { type ListedSession, matchOf } from './match.ts'
import { rosterAt } from './passages.ts'
import { needlesOf } from './words.ts'

const LONGEST_CATCH_UP_MS = 2000
/** While this share of the sessions match, it is quicker to try each in the list's order than to ask the index for all. */
const COMMON_SHARE = 0.1

export interface FoundSession {
  summary: SessionSummary
  /** What the reader gets of it. */
  show(): ListedSession
}

/** One reader's search through the list. Without a text it finds every session. */
export class Search {
  /** Whether the index could not catch up with the logs in time. */
  isPartial = false
  readonly #store: Store
  readonly #text: string | undefined
  readonly #reader: Person
  readonly #needles: string[]
  readonly #index: SearchIndex | undefined
  #isRare = false

  /** It first has the index catch up, so that what was just said is found, and what was just withdrawn is not. */
  static async begin(parts: IndexerParts, text: string | undefined, reader: Person): Promise<Search> {
    const search = new Search(parts.store, text, reader)
    const indexer = search.usesIndex ? indexerOf(parts) : undefined
    if (indexer) search.isPartial = !(await catchUpInTime(parts, indexer))
    return search
  }

  private constructor(store: Store, text: string | undefined, reader: Person) {
    this.#store = store
    this.#text = text
    this.#reader = reader
    this.#needles = needlesOf(text ?? '')
    this.#index = this.#needles.length > 0 ? store.searchIndex : undefined
  }

  get usesIndex(): boolean {
    return this.#index !== undefined
  }

  /** The next sessions of the list, among which are all that match. They may have matched on what the reader cannot read. */
  candidates(query: Omit<ListQuery, 'search'>): Promise<SessionSummary[]> {
    const search = this.#text
    if (!this.#index || search === undefined)
      return this.#store.list({ ...query, search: may(this.#reader, 'read_internal') ? search : undefined })
    return this.#isRare ? this.#index.candidates({ ...query, search }, this.#needles) : this.#store.list(query)
  }

  /** Those that match by what the reader may read. */
  async hitsAmong(summaries: readonly SessionSummary[]): Promise<FoundSession[]> {
    const passages = await this.#passagesIn(summaries.map(({ id }) => id))
    const hits = summaries.flatMap((summary): FoundSession[] => {
      const shown = summaryFor(this.#reader, summary)
      const passage = passages.get(summary.id)
      if (passage) return [{ summary, show: () => ({ ...shown, match: matchOf(passage, this.#needles) }) }]
      return matchesFilter(shown, { search: this.#text }) ? [{ summary, show: () => shown }] : []
    })
    this.#isRare ||= hits.length <= COMMON_SHARE * summaries.length
    return hits
  }

  async #passagesIn(sessionIds: string[]): Promise<Map<string, FoundPassage>> {
    const index = this.#index
    if (!index || sessionIds.length === 0) return new Map()
    const readsAll = may(this.#reader, 'read_internal')
    const marks = readsAll && !this.isPartial ? undefined : await index.marks(sessionIds)
    const scopes = sessionIds.flatMap((sessionId): Scope[] => {
      const mark = marks?.get(sessionId)
      // What the index has of a session that it has not caught up with may have been withdrawn since.
      if (this.isPartial && (mark?.isBehind ?? true)) return []
      return [{ sessionId, audiences: readsAll ? undefined : audiencesOf(this.#reader, rosterAt(mark)) }]
    })
    return index.latest(scopes, this.#needles)
  }
}

/** An index that cannot be written, as on a full disk, can still be read. */
async function catchUpInTime({ clock, pacer, log }: IndexerParts, indexer: Indexer): Promise<boolean> {
  const untilMs = clock.elapsed() + LONGEST_CATCH_UP_MS
  try {
    return await indexer.catchUp(async () => {
      await pacer.turn()
      return clock.elapsed() < untilMs
    })
  } catch (error) {
    log.warn(traceOf(error), 'The search index could not catch up.')
    return false
  }
}
