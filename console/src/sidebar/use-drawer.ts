import { useCallback, useEffect, useRef, useState, useSyncExternalStore } from 'react'
import { flushSync } from 'react-dom'

/** As in sidebar.css. */
const NARROW = matchMedia('(width < 52rem)')

function subscribe(onChange: () => void): () => void {
  NARROW.addEventListener('change', onChange)
  return () => NARROW.removeEventListener('change', onChange)
}

export interface DrawerState {
  /** Whether the sidebar lies over the page, which then takes neither clicks nor keys. */
  isOpen: boolean
  /** The sidebar can take the focus as soon as this returns, before the next key. */
  open(): void
  close(): void
}

/** On a narrow screen the sidebar is a drawer. Closing it gives the focus back. */
export function useDrawer(): DrawerState {
  const isNarrow = useSyncExternalStore(subscribe, () => NARROW.matches)
  const [isWanted, setWanted] = useState(false)
  const opener = useRef<HTMLElement>(null)

  const open = useCallback(() => {
    if (!NARROW.matches) return
    opener.current ??= document.activeElement as HTMLElement | null
    flushSync(() => setWanted(true))
  }, [])
  useEffect(() => {
    if (isWanted) return
    opener.current?.focus()
    opener.current = null
  }, [isWanted])

  return { isOpen: isWanted && isNarrow, open, close: () => setWanted(false) }
}
