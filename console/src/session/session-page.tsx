import { SearchX, TriangleAlert } from 'lucide-react'
import { type ReactNode, useEffect, useState } from 'react'
import { useSession } from 'turnwise/react'
import { useServer } from '../app/context.ts'
import type { Spot } from '../app/route.ts'
import { useKept } from '../app/shelf.ts'
import { Composer } from '../composer/composer.tsx'
import { hasDraft } from '../composer/draft.ts'
import { OPENED } from '../outbox/commands.ts'
import { useUnsent } from '../outbox/use-outbox.ts'
import { AuditView } from '../pages/audit-view.tsx'
import { Thread } from '../thread/thread.tsx'
import { PageHeader } from '../ui/page-header.tsx'
import { Fallback, Placeholder } from '../ui/placeholder.tsx'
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
  /** Where the thread opens, if not at its end. */
  spot?: Spot
  onMade?(id: string): void
}

export function SessionPage({ id, isBlank = false, showsAudit = false, spot, onMade }: SessionPageProps): ReactNode {
  const server = useServer()
  const shelf = server.shelf.ofSession(id)
  const session = useSession(server.client, id, { turns: PAGE_TURNS, enabled: !isBlank })
  const { view, connection, error } = session
  const unsent = useUnsent(id, view)
  const [beganBlank] = useState(isBlank)
  const [sendCount, setSendCount] = useState(0)

  const isOpened = useKept<true>(shelf, OPENED)
  useEffect(() => {
    if (!isOpened) return
    onMade?.(id)
    shelf.save(OPENED, undefined)
  })

  // Its first message may have come back unsent, after the tab that it was written in has closed.
  const [mayBeUnmade, setMayBeUnmade] = useState(() => hasDraft({ shelf }) || unsent.length > 0)
  if (mayBeUnmade && view) setMayBeUnmade(false)
  const isUnmade = connection === 'missing' && mayBeUnmade
  const isGone = connection === 'missing' && !isUnmade
  const awaitsFirstMessage = isBlank || isUnmade || (view?.status === 'idle' && view.messages.length === 0)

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
    return <Thread session={session} unsent={unsent} sendCount={sendCount} spot={spot} />
  }

  return (
    <SessionScope id={id} view={view}>
      <main className="page">
        {view && !error ? (
          <SessionHeader session={session} view={view} showsAudit={showsAudit} />
        ) : (
          <PageHeader title={beganBlank || isUnmade ? 'New session' : 'Session'} />
        )}
        <Fallback
          to={<Placeholder title="This session could not be drawn">Its log is whole. Reload to try again.</Placeholder>}
        >
          {content()}
        </Fallback>
        {!isGone && !error && !showsAudit && (
          <Composer session={session} unsent={unsent} onSend={() => setSendCount(sendCount + 1)} />
        )}
        {view && <Announcer view={view} />}
      </main>
    </SessionScope>
  )
}
