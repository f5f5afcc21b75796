import type { ReactNode } from 'react'
import { Setbacks } from '../outbox/setbacks.tsx'
import { SessionPage } from '../session/session-page.tsx'
import { dismissNotice, signedInShelf, useDoor } from '../sign-in/door.ts'
import { Login } from '../sign-in/login.tsx'
import { useSignOut } from '../sign-in/sign-out.tsx'
import { Button } from '../ui/button.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { RefusalStrip } from '../ui/refusal.tsx'
import { ServerContext } from './context.ts'
import { Shell } from './shell.tsx'

export function App(): ReactNode {
  const door = useDoor()
  if (door.state === 'checking') return null
  if (door.state === 'unreachable') return <Unreachable hasLink={door.hasLink} />
  if (door.state === 'out') return <Login notice={door.notice} offered={door.offered} />
  const { server, notice } = door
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
