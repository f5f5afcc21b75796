import type { LiveSession } from '../client/live-session.ts'

interface Page {
  document?: EventTarget & { hidden: boolean }
  requestAnimationFrame?(callback: () => void): unknown
}

/**
 * Subscribes while the page can be seen, and tells of changes once a frame. A hidden tab gives its connection back,
 * since a browser has few, and catches up when it returns.
 */
export function watchWhileVisible(session: LiveSession, onChange: () => void): () => void {
  const page = globalThis as Page
  const { document } = page
  let unsubscribe: (() => void) | undefined
  let isDue = false

  function flush(): void {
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
