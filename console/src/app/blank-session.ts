import { useRef, useState } from 'react'
import { fingerprintOf } from '../sign-in/record.ts'
import { useServer } from './context.ts'
import { freshId } from './ids.ts'
import { currentRoute, navigate } from './route.ts'
import type { Shelf } from './shelf.ts'

const KEY = 'turnwise:blank'

/** Each person has their own, or what one left unsent would go to the session that the next one opened. */
const keyOf = (shelf: Shelf): string => `${KEY}/${fingerprintOf(shelf.prefix)}`

function remember(shelf: Shelf, id: string): string {
  try {
    sessionStorage.setItem(keyOf(shelf), id)
  } catch {
    // Without storage, only the draft of a new session is lost on reload.
  }
  return id
}

function recall(shelf: Shelf): string {
  try {
    // An id that names no person is theirs if they have claimed a draft under it.
    const unclaimed = sessionStorage.getItem(KEY)
    const isTheirs = unclaimed !== null && shelf.ofSession(unclaimed).keysUnder('').length > 0
    return sessionStorage.getItem(keyOf(shelf)) ?? remember(shelf, isTheirs ? unclaimed : freshId())
  } catch {
    return freshId()
  }
}

/** The id that this tab's next session will have. It outlasts a reload, and its draft with it. */
export function useBlankSession(): { blankId: string; onMade(id: string): void } {
  const { shelf } = useServer()
  const [blankId, setBlankId] = useState(() => recall(shelf))
  const current = useRef(blankId)
  function onMade(id: string): void {
    if (id !== current.current) return
    if (currentRoute().page === 'new') navigate({ page: 'session', id }, { replace: true })
    current.current = remember(shelf, freshId())
    setBlankId(current.current)
  }
  return { blankId, onMade }
}
