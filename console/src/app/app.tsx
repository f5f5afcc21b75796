import { type ReactNode, useEffect, useMemo, useState } from 'react'
import { type Client, createClient, type ServerInfo, TurnwiseError } from 'turnwise/client'
import { SessionPage } from '../session/session-page.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { type Server, ServerContext } from './context.ts'
import { Login } from './login.tsx'
import { Shell } from './shell.tsx'
import { useToken } from './token.ts'

const INFO_EVERY_MS = 10_000
const RETRY_EVERY_MS = 2000

/** A message is resent for as long as its tab is open, since the thread shows that it is still on its way. */
const connect = (token: string): Client =>
  createClient({ url: new URL('.', location.href).href, token, resendForMs: Number.POSITIVE_INFINITY })

export function App(): ReactNode {
  const token = useToken()
  return token ? <SignedIn key={token} token={token} /> : <Login connect={connect} />
}

function SignedIn({ token }: { token: string }): ReactNode {
  const server = useServerBehind(token)
  if (server === 'refused') return <Login connect={connect} notice="That token is not valid here, or has expired." />
  if (server === 'loading') return null
  if (server === 'unreachable') {
    return (
      <main className="page">
        <Placeholder title="The server is not answering">This page will carry on as soon as it does.</Placeholder>
      </main>
    )
  }
  const { sessionId } = server.info
  return (
    <ServerContext value={server}>{sessionId === undefined ? <Shell /> : <SessionPage id={sessionId} />}</ServerContext>
  )
}

/** Asks the server about itself now and then, since its problems come and go and a token can expire. */
function useServerBehind(token: string): Server | 'loading' | 'unreachable' | 'refused' {
  const [state, setState] = useState<{ client: Client; info: ServerInfo } | 'loading' | 'unreachable' | 'refused'>(
    'loading',
  )

  useEffect(() => {
    let client: Client | undefined
    let known = ''
    let timer: ReturnType<typeof setTimeout> | undefined
    let isOver = false
    async function ask(): Promise<void> {
      try {
        client ??= connect(token)
        const info = known && document.hidden ? undefined : await client.info()
        if (isOver) return
        if (info && JSON.stringify(info) !== known) {
          known = JSON.stringify(info)
          setState({ client, info })
        }
      } catch (error) {
        if (isOver) return
        if (error instanceof TurnwiseError && ['unauthorized', 'forbidden'].includes(error.code))
          return setState('refused')
        if (!known) setState('unreachable')
      }
      timer = setTimeout(ask, known ? INFO_EVERY_MS : RETRY_EVERY_MS)
    }
    void ask()
    return () => {
      isOver = true
      clearTimeout(timer)
    }
  }, [token])

  return useMemo(
    () => (typeof state === 'string' ? state : { ...state, isOperator: state.info.person.role === 'operator' }),
    [state],
  )
}
