import { createContext, use } from 'react'
import type { Client, ServerInfo } from 'turnwise/client'

export interface Server {
  client: Client
  info: ServerInfo
  isOperator: boolean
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

/** Opens the sidebar on a narrow screen. Null where there is no sidebar. */
export const OpenSidebarContext = createContext<(() => void) | null>(null)
