import { useCallback, useEffect, useMemo, useSyncExternalStore } from 'react'
import type { Client } from '../client/client.ts'
import type { LiveSession } from '../client/live-session.ts'
import type { FollowOptions, SessionSnapshot } from '../client/types.ts'
import { watchWhileVisible } from './watching.ts'

const COMMANDS = [
  'withdraw',
  'release',
  'reorder',
  'approve',
  'reject',
  'revoke',
  'answer',
  'stop',
  'pause',
  'resume',
  'retry',
  'takeOver',
  'giveBack',
  'conclude',
  'reopen',
  'end',
  'restart',
  'update',
] as const

const LIVE_COMMANDS = ['send', 'typing', 'holdForEditing', 'edit', 'cancelEdit', 'loadEarlier', 'loadFrom'] as const

type ForSession<Method> = Method extends (id: string, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never

type Bound = { [Name in (typeof COMMANDS)[number]]: ForSession<Client[Name]> }

interface Commands extends Bound, Pick<LiveSession, (typeof LIVE_COMMANDS)[number]> {}

/** A session's live view and its commands. Each command keeps its identity from one render to the next. */
export interface Session extends SessionSnapshot, Commands {}

interface SessionOptions extends FollowOptions {
  /** Set it to false to hold off connecting, as for a session that its first message has yet to make. */
  enabled?: boolean
}

export function useSession(client: Client, sessionId: string, { turns, enabled = true }: SessionOptions = {}): Session {
  const live = useMemo(() => client.follow(sessionId, { turns }), [client, sessionId, turns])
  const commands = useMemo(() => commandsOf(client, live), [client, live])
  const subscribe = useCallback(
    (onChange: () => void) => (enabled ? watchWhileVisible(live, onChange) : () => {}),
    [live, enabled],
  )
  const read = (): SessionSnapshot => live.snapshot
  const snapshot = useSyncExternalStore(subscribe, read, read)
  return useMemo(() => ({ ...snapshot, ...commands }), [snapshot, commands])
}

/** Keeps this message from being delivered while the component shows its editor. End that with `edit` or `cancelEdit`. */
export function useEditHold({ holdForEditing }: Pick<Session, 'holdForEditing'>, messageId: string | undefined): void {
  useEffect(() => (messageId === undefined ? undefined : holdForEditing(messageId)), [holdForEditing, messageId])
}

function commandsOf(client: Client, live: LiveSession): Commands {
  return Object.fromEntries([
    ...COMMANDS.map((name) => [name, (client[name] as (id: string) => unknown).bind(client, live.id)]),
    ...LIVE_COMMANDS.map((name) => [name, live[name].bind(live)]),
  ])
}
