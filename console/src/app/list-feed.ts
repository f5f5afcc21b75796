import type { Client } from 'turnwise/client'
import type { Shelf } from './shelf.ts'

const NAME = `turnwise list ${location.pathname}`
const POLL_MS = 3000

type News = 'changed' | 'lost'

/**
 * Tells when the session list may have changed. A browser has only six connections to a host, so one tab holds the
 * stream and passes its news to the others. Without Web Locks, as on plain HTTP away from localhost, each tab polls.
 */
export function followList(client: Client, shelf: Shelf, onNews: (news: News) => void): () => void {
  if (!navigator.locks) {
    const timer = setInterval(() => onNews('changed'), POLL_MS)
    return () => clearInterval(timer)
  }

  const others = new BroadcastChannel(NAME)
  others.onmessage = ({ data }: MessageEvent<News>) => onNews(data)
  let claim = new AbortController()

  function tell(news: News): void {
    onNews(news)
    others.postMessage(news)
  }

  async function stream(signal: AbortSignal): Promise<void> {
    const onConnection = (connection: string): void => tell(connection === 'live' ? 'changed' : 'lost')
    for await (const change of client.watch({ signal, onConnection })) {
      if (signal.aborted) return
      if (change.type === 'deleted') shelf.ofSession(change.id).clear()
      tell('changed')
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
