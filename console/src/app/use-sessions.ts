import { useCallback } from 'react'
import type { Client, ListedSession, SessionSummary } from 'turnwise/client'
import { type Read, type Reading, useReading } from './use-reading.ts'

const LARGEST_PAGE = 500
const WHILE_INDEXING_MS = 1000

export interface SessionQuery {
  status?: SessionSummary['status']
  needsYou?: boolean
  search?: string
  /** A person's id, or null for the sessions that have no assignee. */
  assignee?: string | null
  count: number
}

interface Sessions {
  sessions: ListedSession[]
  hasMore: boolean
  /** Whether a search may have missed some. */
  isIndexing: boolean
}

async function readList(client: Client, { count, ...filter }: SessionQuery, signal: AbortSignal): Promise<Sessions> {
  const sessions: ListedSession[] = []
  let isIndexing = false
  let cursor: string | undefined
  do {
    const limit = Math.min(count - sessions.length, LARGEST_PAGE)
    const page = await client.list({ ...filter, cursor, limit }, signal)
    sessions.push(...page.sessions)
    isIndexing ||= page.indexing === true
    cursor = page.next ?? undefined
  } while (cursor && sessions.length < count)
  return { sessions, hasMore: cursor !== undefined, isIndexing }
}

/** The latest sessions that match, kept current. */
export function useSessions(
  { status, needsYou, search, assignee, count }: SessionQuery,
  isWanted = true,
): Reading<Sessions> {
  const read = useCallback<Read<Sessions>>(
    (client, signal) => readList(client, { status, needsYou, search, assignee, count }, signal),
    [status, needsYou, search, assignee, count],
  )
  return useReading(read, { isWanted, againInMs: ({ isIndexing }) => (isIndexing ? WHILE_INDEXING_MS : undefined) })
}
