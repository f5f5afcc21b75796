import { type ReactNode, useEffect, useMemo, useState } from 'react'
import { MemoryPage } from '../memory/memory-page.tsx'
import { InboxPage } from '../pages/inbox-page.tsx'
import { QualityPage } from '../pages/quality-page.tsx'
import { PeoplePage } from '../people/people-page.tsx'
import { SessionPage } from '../session/session-page.tsx'
import { Sidebar } from '../sidebar/sidebar.tsx'
import { useDrawer } from '../sidebar/use-drawer.ts'
import { useBlankSession } from './blank-session.ts'
import { DrawerContext, type Server, useServer } from './context.ts'
import { followList } from './list-feed.ts'
import { useNeedNotifications } from './notifications.ts'
import { navigate, type Route, useRoute } from './route.ts'
import { tellReadings } from './use-reading.ts'
import { useSessions } from './use-sessions.ts'

const INBOX_SIZE = 99

/** The address may be one that somebody else left in this tab. */
function allowed(route: Route, { may, isStaff }: Server): Route {
  if (route.page === 'audit' && !isStaff) return { page: 'session', id: route.id }
  const isBarred = { inbox: !isStaff, quality: !may('monitor'), people: !may('manage_tokens'), memory: false }
  return 'id' in route || route.page === 'new' || !isBarred[route.page] ? route : { page: 'new' }
}

/** The console of somebody with several sessions: the sidebar, and the page that the address names. */
export function Shell(): ReactNode {
  const server = useServer()
  const asked = useRoute()
  const route = allowed(asked, server)
  const { blankId, onMade } = useBlankSession()
  const isConnected = useListFeed()
  const inbox = useSessions({ needsYou: true, count: INBOX_SIZE }, server.isStaff)
  const needing = inbox.value?.sessions
  const needCount = needing?.length ? `${needing.length}${inbox.value?.hasMore ? '+' : ''}` : undefined
  const drawer = useDrawer()
  const offered = useMemo(() => ({ open: drawer.open, needCount }), [drawer.open, needCount])

  useEffect(() => {
    if (route !== asked) navigate(route, { replace: true })
  }, [route, asked])
  useNeedNotifications(needing)
  useEffect(() => {
    document.title = needCount ? `(${needCount}) Turnwise` : 'Turnwise'
    return () => {
      document.title = 'Turnwise'
    }
  }, [needCount])

  function page(): ReactNode {
    if (route.page === 'inbox') return <InboxPage needing={needing} error={inbox.error} />
    if (route.page === 'quality') return <QualityPage />
    if (route.page === 'people') return <PeoplePage />
    if (route.page === 'memory') return <MemoryPage />
    const id = 'id' in route ? route.id : blankId
    // A blank page keeps its key when its first message makes the session, so typing goes on undisturbed.
    return (
      <SessionPage
        key={id}
        id={id}
        isBlank={route.page === 'new'}
        showsAudit={route.page === 'audit'}
        spot={route.page === 'session' ? route.spot : undefined}
        onMade={onMade}
      />
    )
  }

  return (
    <DrawerContext value={offered}>
      <div className="shell">
        <Sidebar route={route} needCount={needCount} isConnected={isConnected} drawer={drawer} />
        <div className="beside-sidebar" inert={drawer.isOpen}>
          {page()}
        </div>
      </div>
    </DrawerContext>
  )
}

function useListFeed(): boolean {
  const { client, shelf } = useServer()
  const [isConnected, setConnected] = useState(true)
  useEffect(
    () =>
      followList(client, shelf, (news) => {
        setConnected(news.type !== 'lost')
        tellReadings(news)
      }),
    [client, shelf],
  )
  return isConnected
}
