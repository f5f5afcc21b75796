import type { LiveSession } from '../client/live-session.ts'

/** Text reads as flowing at thirty changes a second, which leaves every other frame to scrolling and typing. */
const SHORTEST_GAP_MS = 30

interface Page {
  document?: EventTarget & { hidden: boolean }
  requestAnimationFrame?(callback: () => void): unknown
}

/**
 * Subscribes while the page can be seen, and gathers changes into few renders. A hidden tab gives its connection back,
 * since a browser has few, and catches up when it returns.
 */
export function watchWhileVisible(session: LiveSession, onChange: () => void): () => void {
  const page = globalThis as Page
  const { document } = page
  let unsubscribe: (() => void) | undefined
  let isDue = false
  let flushedMs = Number.NEGATIVE_INFINITY

  function flush(): void {
    if (page.requestAnimationFrame && performance.now() - flushedMs < SHORTEST_GAP_MS) {
      page.requestAnimationFrame(flush)
      return
    }
    flushedMs = performance.now()
    isDue = false
    onChange()
  }
  function schedule(): void {
    if (isDue) return
    isDue = true
    if (page.requestAnimationFrame) page.requestAnimationFrame(flush)
    else flush()
  }
  function adjust(): void {
    unsubscribe?.()
    unsubscribe = document?.hidden ? undefined : session.subscribe(schedule)
    onChange()
  }

  adjust()
  document?.addEventListener('visibilitychange', adjust)
  return () => {
    document?.removeEventListener('visibilitychange', adjust)
    unsubscribe?.()
  }
}
