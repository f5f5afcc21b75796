import type { ReactNode } from 'react'
import { Setbacks } from '../outbox/setbacks.tsx'
import { SessionPage } from '../session/session-page.tsx'
import { Login } from '../sign-in/login.tsx'
import { useSignOut } from '../sign-in/sign-out.tsx'
import { dismissNotice, signedInShelf, useSignInStatus } from '../sign-in/status.ts'
import { Button } from '../ui/button.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { RefusalStrip } from '../ui/refusal.tsx'
import { ServerContext } from './context.ts'
import { Shell } from './shell.tsx'

export function App(): ReactNode {
  const status = useSignInStatus()
  if (status.state === 'checking') return null
  if (status.state === 'unreachable') return <Unreachable hasLink={status.hasLink} />
  if (status.state === 'out') return <Login notice={status.notice} offered={status.offered} />
  const { server, notice } = status
  const { sessionId, person } = server.info
  return (
    <ServerContext key={server.visitId} value={server}>
      <RefusalStrip onDismiss={dismissNotice}>
        {notice && `${notice} You are still signed in as ${person.name}.`}
      </RefusalStrip>
      <Setbacks />
      {sessionId === undefined ? <Shell /> : <SessionPage id={sessionId} />}
    </ServerContext>
  )
}

function Unreachable({ hasLink }: { hasLink: boolean }): ReactNode {
  const signOut = useSignOut()
  const action = signedInShelf() && !hasLink && (
    <Button tone="outline" onClick={signOut.start}>
      Sign out
    </Button>
  )
  return (
    <main className="page">
      <Placeholder title="The server is not answering" action={action}>
        {hasLink
          ? 'Your link will be checked as soon as it does. Nothing has changed until then.'
          : 'This page will carry on as soon as it does.'}
      </Placeholder>
      {signOut.dialog}
    </main>
  )
}
