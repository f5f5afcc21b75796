import { createContext, use } from 'react'
import type { Client, ServerInfo } from 'turnwise/client'
import type { Outbox } from '../outbox/outbox.ts'
import type { Shelf } from './shelf.ts'

/** The server, as the person who is signed in has it. */
export interface Server {
  client: Client
  info: ServerInfo
  /** Nothing on the page outlasts a change of it. */
  visitId: string
  /** Aborted when their visit ends. */
  signal: AbortSignal
  /** What the browser keeps for them. */
  shelf: Shelf
  /** What they have sent or asked for, until the server has it. */
  outbox: Outbox
  /** Whether they may do this, if only for what is their own. */
  may(verb: ServerInfo['verbs'][number]): boolean
  /** Whether they read what is for operators, and so are the ones whom a session needs. */
  isStaff: boolean
}

export const ServerContext = createContext<Server | null>(null)

export function useServer(): Server {
  const server = use(ServerContext)
  if (!server) throw new Error('useServer needs a ServerContext above it.')
  return server
}

/** The session that the cards below belong to, in the thread or in the inbox. */
export const SessionIdContext = createContext('')

export const useSessionId = (): string => use(SessionIdContext)

/** What the browser keeps for this person in this session. */
export const useSessionShelf = (): Shelf => useServer().shelf.ofSession(useSessionId())

/** The sidebar, as a page's header offers it on a narrow screen. */
export interface Drawer {
  open(): void
  /** How many sessions need the person, if any do. */
  needCount: string | undefined
}

/** Null where there is no sidebar. */
export const DrawerContext = createContext<Drawer | null>(null)
