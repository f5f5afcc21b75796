import type { SessionSummary } from '../view/types.ts'
import { type ListQuery, matchesFilter } from './listing.ts'
import type { IndexUpdate, Mark, Passage, Scope, SearchIndex } from './search-index.ts'

/** A session of the memory store, as far as its search is concerned. */
export interface Searchable {
  events: readonly unknown[]
  summary: SessionSummary
  indexed: { ticket: string; mark?: Mark; passages: Map<number, Passage[]> }
}

const isBehind = ({ events, indexed }: Searchable): boolean => (indexed.mark?.seq ?? 0) < events.length

/** It reads through every passage, where a database asks its index. */
export function memorySearchIndex(
  sessions: ReadonlyMap<string, Searchable>,
  list: (query: ListQuery, isWanted: (summary: SessionSummary) => boolean) => SessionSummary[],
): SearchIndex {
  function updateOne({ sessionId, ticket, fromSeq, removed, added, moved, mark }: IndexUpdate): boolean {
    const indexed = sessions.get(sessionId)?.indexed
    if (indexed?.ticket !== ticket || (indexed.mark?.seq ?? 0) !== fromSeq) return false
    const { passages } = indexed
    for (const number of removed) passages.delete(number)
    for (const passage of added) {
      const parts = passages.get(passage.number) ?? []
      if (!parts.some(({ part }) => part === passage.part)) passages.set(passage.number, [...parts, { ...passage }])
    }
    for (const { number, turn } of moved) for (const part of passages.get(number) ?? []) part.turn = turn
    indexed.mark = mark ?? indexed.mark
    return true
  }

  const latestIn = ({ sessionId, audiences }: Scope, needles: readonly string[]): Passage | undefined =>
    [...(sessions.get(sessionId)?.indexed.passages.values() ?? [])]
      .flat()
      .filter(({ audience }) => audiences?.includes(audience) ?? true)
      .filter(({ words }) => needles.every((needle) => words.includes(needle)))
      .sort((a, b) => a.number - b.number || a.part - b.part)
      .at(-1)

  return {
    behind: async (limit) =>
      [...sessions]
        .filter(([, session]) => isBehind(session))
        .sort(([, a], [, b]) => Date.parse(b.summary.updatedAt) - Date.parse(a.summary.updatedAt))
        .slice(0, limit)
        .map(([sessionId, { indexed, events }]) => ({ sessionId, ticket: indexed.ticket, seq: events.length })),
    marks: async (sessionIds) =>
      new Map(
        sessionIds.flatMap((id) => {
          const session = sessions.get(id)
          return session?.indexed.mark ? [[id, { ...session.indexed.mark, isBehind: isBehind(session) }]] : []
        }),
      ),
    update: async (updates) => updates.map(updateOne),
    candidates: async ({ search, ...query }, needles) =>
      list(
        query,
        (summary) => matchesFilter(summary, { search }) || latestIn({ sessionId: summary.id }, needles) !== undefined,
      ),
    latest: async (scopes, needles) =>
      new Map(
        scopes.flatMap((scope) => {
          const found = latestIn(scope, needles)
          return found ? [[scope.sessionId, { turn: found.turn, content: found.content }]] : []
        }),
      ),
  }
}
