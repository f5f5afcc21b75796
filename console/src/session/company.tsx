import { createContext, type ReactNode, use, useMemo } from 'react'
import type { MessageView, ServerInfo, SessionView } from 'turnwise/client'
import { SessionIdContext, useServer } from '../app/context.ts'
import { ActionsContext, ViewContext } from './view-context.ts'

/** Who the reader is in a session, and with whom. */
export interface Company {
  /** Their name there. Undefined if they have yet to act, and somebody else has the name that they came with. */
  myName: string | undefined
  /** Whether participants take part, so that it matters who speaks and who reads. */
  isShared: boolean
  /** Whether the latest turn is theirs to steer, retry or hurry. */
  maySteer: boolean
  isPaused: boolean
  /** Whether an allowed call would pass its gate for that reason. In auto mode all do, and in guided mode none. */
  heedsAllowances: boolean
}

const CompanyContext = createContext<Company>({
  myName: undefined,
  isShared: false,
  maySteer: false,
  isPaused: false,
  heedsAllowances: false,
})
const MessagesContext = createContext<MessageView[]>([])

export const useCompany = (): Company => use(CompanyContext)

export const useMessages = (): MessageView[] => use(MessagesContext)

function nameIn(view: SessionView | null | undefined, me: ServerInfo['person']): string | undefined {
  const known = view?.people.find(({ id, role }) => id === me.id && role === me.role)
  if (known) return known.name
  const isTaken =
    view?.people.some(({ name }) => name === me.name) ||
    view?.messages.some(({ author, role }) => author === me.name && role !== me.role)
  return isTaken ? undefined : me.name
}

/** The participants who have acted in the session, by their names there. */
export function participantsIn({ people, messages }: SessionView): string[] {
  const named = [...people, ...messages.map(({ author, role }) => ({ name: author, role }))]
  return [...new Set(named.filter(({ role }) => role === 'participant').map(({ name }) => name))]
}

/** The owner, if they may be a participant who has yet to write. */
export function silentOwner({ owner, people }: SessionView, me: ServerInfo['person']): string | undefined {
  return owner && ![me, ...people].some(({ id }) => id === owner.id) ? owner.name : undefined
}

interface SessionScopeProps {
  id: string
  view: SessionView | null | undefined
  children: ReactNode
}

/** What cards and messages know of their session. A streamed word changes none of it. */
export function SessionScope({ id, view, children }: SessionScopeProps): ReactNode {
  const { info, isStaff } = useServer()
  const myName = nameIn(view, info.person)
  const isShared = !isStaff || Boolean(view && (participantsIn(view).length > 0 || silentOwner(view, info.person)))
  const maySteer = isStaff || view?.turns.at(-1)?.startedBy === myName
  const isPaused = Boolean(view?.paused)
  const heedsAllowances = view?.mode === 'normal'
  const company = useMemo(
    () => ({ myName, isShared, maySteer, isPaused, heedsAllowances }),
    [myName, isShared, maySteer, isPaused, heedsAllowances],
  )
  return (
    <SessionIdContext value={id}>
      <CompanyContext value={company}>
        <MessagesContext value={view?.messages ?? []}>
          <ActionsContext value={view?.actions}>
            <ViewContext value={view}>{children}</ViewContext>
          </ActionsContext>
        </MessagesContext>
      </CompanyContext>
    </SessionIdContext>
  )
}
