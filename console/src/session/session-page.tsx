import { SearchX, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useSession } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import { Composer } from '../composer/composer.tsx'
import { AuditView } from '../pages/audit-view.tsx'
import { Thread } from '../thread/thread.tsx'
import { Fallback } from '../ui/fallback.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { Placeholder } from '../ui/placeholder.tsx'
import { Announcer } from './announcer.tsx'
import { SessionScope } from './company.tsx'
import { SessionHeader } from './session-header.tsx'
import { Welcome } from './welcome.tsx'

/** Few enough to open at once, and more than a screen holds. */
const PAGE_TURNS = 15

interface SessionPageProps {
  id: string
  /** The session doesn't exist until something is sent or set. */
  isBlank?: boolean
  showsAudit?: boolean
  onMade?(id: string): void
}

export function SessionPage({ id, isBlank = false, showsAudit = false, onMade }: SessionPageProps): ReactNode {
  const { client } = useServer()
  const session = useSession(client, id, { turns: PAGE_TURNS, enabled: !isBlank })
  const { view, connection, error, unsent } = session
  const [beganBlank] = useState(isBlank)
  const [sendCount, setSendCount] = useState(0)

  const isGone = connection === 'missing'
  const awaitsFirstMessage = isBlank || (view?.status === 'idle' && view.messages.length === 0)

  function content(): ReactNode {
    if (error) {
      return (
        <Placeholder icon={TriangleAlert} title="This session cannot be shown">
          {error.message}
        </Placeholder>
      )
    }
    if (isGone) {
      return (
        <Placeholder icon={SearchX} title="There is no such session">
          It may have been deleted.
        </Placeholder>
      )
    }
    if (showsAudit) return view && <AuditView seq={view.seq} />
    if (awaitsFirstMessage && unsent.length === 0) return <Welcome view={view} onMade={() => onMade?.(id)} />
    return <Thread view={view} unsent={unsent} sendCount={sendCount} loadEarlier={session.loadEarlier} />
  }

  return (
    <SessionScope id={id} view={view}>
      <main className="page">
        {view && !error ? (
          <SessionHeader session={session} view={view} showsAudit={showsAudit} />
        ) : (
          <PageHeader title={beganBlank ? 'New session' : 'Session'} />
        )}
        <Fallback
          to={<Placeholder title="This session could not be drawn">Its log is whole. Reload to try again.</Placeholder>}
        >
          {content()}
        </Fallback>
        {!isGone && !error && !showsAudit && (
          <Composer session={session} onSend={() => setSendCount(sendCount + 1)} onAccepted={() => onMade?.(id)} />
        )}
        {view && <Announcer view={view} />}
      </main>
    </SessionScope>
  )
}
