import { type ReactNode, useLayoutEffect } from 'react'
import { useServer, useSessionShelf } from '../app/context.ts'
import { hrefOf } from '../app/route.ts'
import { type Shelf, useKept, useShelved } from '../app/shelf.ts'
import { Refusal } from '../ui/refusal.tsx'
import { SETBACK, type Setback, setbacksOn } from './commands.ts'

const markSeen = (shelf: Shelf, setback: Setback): void => shelf.save(SETBACK, { ...setback, isSeen: true })

/** This session's setback, for the place that shows it. */
export function useSetback(): Setback | undefined {
  const shelf = useSessionShelf()
  const setback = useKept<Setback>(shelf, SETBACK)
  useLayoutEffect(() => {
    if (setback && !setback.isSeen) markSeen(shelf, setback)
  })
  return setback
}

/** Leads to a session that no tab shows, and in which something could not be sent. */
export function Setbacks(): ReactNode {
  const { shelf } = useServer()
  const setback = useShelved(() => setbacksOn(shelf).find(({ isSeen }) => !isSeen))
  if (!setback) return null
  return (
    <div className="strip">
      <Refusal>{setback.why}</Refusal>
      <a
        className="button small outline"
        href={hrefOf({ page: 'session', id: setback.sessionId })}
        onClick={() => markSeen(shelf.ofSession(setback.sessionId), setback)}
      >
        Show
      </a>
    </div>
  )
}
