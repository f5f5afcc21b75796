import { useEffect, useRef, useState } from 'react'
import { hasDraft } from '../composer/draft.ts'
import { commandsOn } from '../outbox/commands.ts'
import { fingerprintOf } from '../sign-in/record.ts'
import { useServer } from './context.ts'
import { freshId } from './plain-http.ts'
import { currentRoute, navigate } from './route.ts'
import type { Shelf } from './shelf.ts'

const KEY = 'turnwise:blank'
/** The ids of new sessions whose tabs were closed on a draft. Nothing else would lead to those drafts again. */
const ABANDONED = 'abandoned'

const abandonedOn = (shelf: Shelf): string[] =>
  (shelf.load<string[]>(ABANDONED) ?? []).filter((id) => hasDraft({ shelf: shelf.ofSession(id) }))

function setAbandoned(shelf: Shelf, id: string, isAbandoned: boolean): void {
  const ids = [...abandonedOn(shelf).filter((other) => other !== id), ...(isAbandoned ? [id] : [])]
  shelf.save(ABANDONED, ids.length > 0 ? ids : undefined)
}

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
    return (
      sessionStorage.getItem(keyOf(shelf)) ??
      remember(shelf, isTheirs ? unclaimed : (abandonedOn(shelf).at(-1) ?? freshId()))
    )
  } catch {
    return freshId()
  }
}

/** The id that this tab's next session will have. It outlasts a reload, and its draft with it. */
export function useBlankSession(): { blankId: string; onMade(id: string): void } {
  const { shelf } = useServer()
  const [blankId, setBlankId] = useState(() => recall(shelf))
  const current = useRef(blankId)
  useEffect(() => {
    const own = shelf.ofSession(blankId)
    const claim = (): void => setAbandoned(shelf, blankId, false)
    // With a message on its way it will be a session like any other, and the draft is found there.
    const leave = (): void => setAbandoned(shelf, blankId, hasDraft({ shelf: own }) && commandsOn(own).length === 0)
    const listening = new AbortController()
    claim()
    addEventListener('pageshow', claim, listening)
    addEventListener('pagehide', leave, listening)
    return () => listening.abort()
  }, [shelf, blankId])
  function onMade(id: string): void {
    if (id !== current.current) return
    if (currentRoute().page === 'new') navigate({ page: 'session', id }, { replace: true })
    current.current = remember(shelf, freshId())
    setBlankId(current.current)
  }
  return { blankId, onMade }
}
