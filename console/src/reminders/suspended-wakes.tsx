import type { ReactNode } from 'react'
import { useSessionId } from '../app/context.ts'
import { hrefOf } from '../app/route.ts'

/** The card in Needs you of a session whose agent has woken itself too often. Only a message lets it go on. */
export function SuspendedWakes(): ReactNode {
  return (
    <div className="card waiting">
      <p>The agent kept waking itself with no word from anybody. Its own wakes now wait until somebody writes.</p>
      <a className="button outline" href={hrefOf({ page: 'session', id: useSessionId() })}>
        Write to it
      </a>
    </div>
  )
}
