import { createContext, use } from 'react'
import type { SessionView } from 'turnwise/client'
import type { Session } from 'turnwise/react'

export const ViewContext = createContext<SessionView | null | undefined>(undefined)

/** Whatever calls this renders with each streamed word, so it is for the few parts that need more than their own item. */
export const useView = (): SessionView | null | undefined => use(ViewContext)

export const ActionsContext = createContext<SessionView['actions'] | undefined>(undefined)

/** What each dialog of a session is given. */
export interface SessionDialogProps {
  session: Session
  view: SessionView
  onClose(): void
}
