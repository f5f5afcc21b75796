import type { Verb } from '../core/people/rights.ts'
import type { Person } from '../core/vocabulary.ts'
import type { MessageInput } from '../runtime/inputs.ts'
import type { Problem } from '../runtime/plugins/problems.ts'
import type { SessionView } from '../view/types.ts'

export type Method = 'GET' | 'POST' | 'PUT' | 'PATCH' | 'DELETE'

export interface ClientOptions {
  /** Where the server is mounted, such as `http://127.0.0.1:4747`. */
  url: string
  /** Leave it out where the application's own cookie says who is calling. */
  token?: string
  /** How long a message that gets no answer is sent again. Default: a minute. */
  resendForMs?: number
  /** Replaces the global `fetch`. */
  fetch?: (url: string, init: RequestInit) => Response | Promise<Response>
}

export interface StreamOptions {
  /** Ends the iteration. */
  signal?: AbortSignal
  /** Called each time that the stream opens or is lost. It must not throw. */
  onConnection?(connection: 'live' | 'reconnecting'): void
}

export interface ServerInfo {
  version: string
  /** Who the token speaks for. */
  person: Person
  /** What they may do, if only for what is their own. */
  verbs: Verb[]
  /** The token's id in the list of tokens. */
  tokenId?: string
  /** Set if the token is for one session only. */
  sessionId?: string
  agent: { name: string; greeting?: string }
  outcomes: string[]
  addenda: boolean
  limits: { textBytes: number; attachments: number; requestBytes: number }
  problems: Problem[]
}

/** `missing`: the session was deleted, or its first message has yet to make it. `failed`: see `error`. */
export type Connection = 'connecting' | 'live' | 'reconnecting' | 'missing' | 'failed'

export type UnsentMessage = MessageInput & { id: string }

export interface SessionSnapshot {
  /** Null until it has loaded, and while the session is missing. */
  view: SessionView | null
  connection: Connection
  /** The refusal that ended the following, such as that of an expired token. */
  error: Error | null
  /** Messages on their way, which the view doesn't show yet. */
  unsent: UnsentMessage[]
}

export interface FollowOptions {
  /** How many turns to load at first, and with each `loadEarlier`. Default: 200. */
  turns?: number
}
