import { useEffect, useState } from 'react'
import type { Client, SessionSummary } from 'turnwise/client'
import { useServer } from './context.ts'

const LARGEST_PAGE = 500
const SHORTEST_REST_MS = 250
/** A list that is slow to read is read less often, so that an open console never keeps the server busy. */
const REST_PER_READING = 4

export interface SessionQuery {
  status?: SessionSummary['status']
  needsYou?: boolean
  search?: string
  /** A person's id, or null for the sessions that have no assignee. */
  assignee?: string | null
  count: number
}

export interface Sessions {
  /** Undefined until the first answer. */
  sessions?: SessionSummary[]
  hasMore: boolean
}

/** Fires `changed` when the lists should be read again. */
export const listNews = new EventTarget()

async function readList(client: Client, { count, ...filter }: SessionQuery): Promise<Sessions> {
  const sessions: SessionSummary[] = []
  let cursor: string | undefined
  do {
    const page = await client.list({ ...filter, cursor, limit: Math.min(count - sessions.length, LARGEST_PAGE) })
    sessions.push(...page.sessions)
    cursor = page.next ?? undefined
  } while (cursor && sessions.length < count)
  return { sessions, hasMore: cursor !== undefined }
}

/** The latest sessions that match, kept current. */
export function useSessions({ status, needsYou, search, assignee, count }: SessionQuery, isWanted = true): Sessions {
  const { client } = useServer()
  const [list, setList] = useState<Sessions>({ hasMore: false })

  useEffect(() => {
    if (!isWanted) return
    let isOver = false
    let isReading = false
    let isStale = false
    async function refresh(): Promise<void> {
      isStale = true
      if (isReading) return
      isReading = true
      while (isStale && !isOver) {
        isStale = false
        const startMs = performance.now()
        // The last list stays in view. The feed tells of a lost connection, and of its return.
        const fresh = await readList(client, { status, needsYou, search, assignee, count }).catch(() => undefined)
        if (fresh && !isOver) setList(fresh)
        const restMs = Math.max(SHORTEST_REST_MS, (performance.now() - startMs) * REST_PER_READING)
        await new Promise((resolve) => setTimeout(resolve, Math.min(restMs, 2000)))
      }
      isReading = false
    }
    void refresh()
    listNews.addEventListener('changed', refresh)
    return () => {
      isOver = true
      listNews.removeEventListener('changed', refresh)
    }
  }, [client, status, needsYou, search, assignee, count, isWanted])

  return list
}
