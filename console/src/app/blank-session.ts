import { useRef, useState } from 'react'
import { freshId } from './ids.ts'
import { currentRoute, navigate } from './route.ts'

const KEY = 'turnwise:blank'

function remember(id: string): string {
  try {
    sessionStorage.setItem(KEY, id)
  } catch {
    // Without storage, only the draft of a new session is lost on reload.
  }
  return id
}

function recall(): string {
  try {
    return sessionStorage.getItem(KEY) ?? remember(freshId())
  } catch {
    return freshId()
  }
}

/** The id that this tab's next session will have. It outlasts a reload, and its draft with it. */
export function useBlankSession(): { blankId: string; onMade(id: string): void } {
  const [blankId, setBlankId] = useState(recall)
  const current = useRef(blankId)
  function onMade(id: string): void {
    if (id !== current.current) return
    if (currentRoute().page === 'new') navigate({ page: 'session', id }, { replace: true })
    current.current = remember(freshId())
    setBlankId(current.current)
  }
  return { blankId, onMade }
}
