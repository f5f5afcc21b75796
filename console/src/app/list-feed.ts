import type { Client } from 'turnwise/client'
import type { Shelf } from './shelf.ts'

const NAME = `turnwise list ${location.pathname}`
const POLL_MS = 3000
const POLLED_SESSIONS = 100

/** A change without a `sessionId` may be to anything, as after a lost connection. */
export interface ListNews {
  type: 'changed' | 'lost'
  sessionId?: string
}

/**
 * Tells when a session may have changed. A browser has only six connections to a host, so one tab holds the
 * stream and passes its news to the others. Without Web Locks, as on plain HTTP away from localhost, each tab polls.
 */
export function followList(client: Client, shelf: Shelf, onNews: (news: ListNews) => void): () => void {
  if (!navigator.locks) return pollList(client, onNews)

  const others = new BroadcastChannel(NAME)
  others.onmessage = ({ data }: MessageEvent<ListNews>) => onNews(data)
  let claim = new AbortController()

  function tell(news: ListNews): void {
    onNews(news)
    others.postMessage(news)
  }

  async function stream(signal: AbortSignal): Promise<void> {
    const onConnection = (connection: string): void => tell({ type: connection === 'live' ? 'changed' : 'lost' })
    for await (const change of client.watch({ signal, onConnection })) {
      if (signal.aborted) return
      if (change.type === 'deleted') shelf.ofSession(change.id).clear()
      tell({ type: 'changed', sessionId: change.type === 'deleted' ? change.id : change.session.id })
    }
  }

  /** A tab in view takes the stream over, since the browser may freeze one that is hidden. */
  function lead(steal: boolean): void {
    claim.abort()
    claim = new AbortController()
    const { signal } = claim
    navigator.locks
      .request(NAME, steal ? { steal } : { signal }, () => stream(signal))
      .catch((error: Error) => {
        if (error.name === 'AbortError' && !signal.aborted) lead(false)
      })
  }

  function leadIfVisible(): void {
    if (!document.hidden) lead(true)
  }

  lead(!document.hidden)
  document.addEventListener('visibilitychange', leadIfVisible)
  return () => {
    document.removeEventListener('visibilitychange', leadIfVisible)
    claim.abort()
    others.close()
  }
}

/** The latest sessions are at the top of the list, so one read shows which have changed. */
function pollList(client: Client, onNews: (news: ListNews) => void): () => void {
  const leaving = new AbortController()
  let known: Map<string, string> | undefined

  async function poll(): Promise<void> {
    const page = await client.list({ limit: POLLED_SESSIONS }, leaving.signal).catch(() => undefined)
    if (leaving.signal.aborted) return
    const before = known
    known = page && new Map(page.sessions.map(({ id, updatedAt }) => [id, updatedAt]))
    if (!before || !known) onNews({ type: known ? 'changed' : 'lost' })
    else {
      for (const sessionId of new Set([...before.keys(), ...known.keys()]))
        if (before.get(sessionId) !== known.get(sessionId)) onNews({ type: 'changed', sessionId })
    }
    setTimeout(poll, POLL_MS)
  }

  void poll()
  return () => leaving.abort()
}
