import { useCallback, useMemo, useSyncExternalStore } from 'react'
import type { Client } from '../client/client.ts'
import type { LiveSession } from '../client/live-session.ts'
import type { FollowOptions, SessionSnapshot } from '../client/types.ts'
import { TypingReporter } from './typing.ts'
import { watchWhileVisible } from './watching.ts'

const COMMANDS = [
  'edit',
  'withdraw',
  'release',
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

type ForSession<Method> = Method extends (id: string, ...rest: infer Rest) => infer Result
  ? (...rest: Rest) => Result
  : never

type Bound = { [Name in (typeof COMMANDS)[number]]: ForSession<Client[Name]> }

interface Commands extends Bound, Pick<LiveSession, 'send' | 'loadEarlier'> {
  /** Call it on each keystroke, with whether there is any text. The person's batch stays open while they type. */
  typing(active: boolean): void
}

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

function commandsOf(client: Client, live: LiveSession): Commands {
  const typist = new TypingReporter(async (active) => {
    if (live.snapshot.view) await client.typing(live.id, { active })
  })
  const bound = COMMANDS.map((name) => [name, (client[name] as (id: string) => unknown).bind(client, live.id)])
  return {
    ...(Object.fromEntries(bound) as Bound),
    loadEarlier: () => live.loadEarlier(),
    typing: (active) => typist.set(active),
    send(message, signal) {
      // An internal note leaves the typing signal as it is.
      if (!message.internal) typist.sent()
      return live.send({ reportsTyping: typist.isUsed, ...message }, signal)
    },
  }
}
