import { type ReactNode, useCallback, useEffect, useState } from 'react'
import { MemoryPage } from '../memory/memory-page.tsx'
import { InboxPage } from '../pages/inbox-page.tsx'
import { QualityPage } from '../pages/quality-page.tsx'
import { PeoplePage } from '../people/people-page.tsx'
import { SessionPage } from '../session/session-page.tsx'
import { Sidebar } from '../sidebar/sidebar.tsx'
import { useBlankSession } from './blank-session.ts'
import { OpenSidebarContext, type Server, useServer } from './context.ts'
import { followList } from './list-feed.ts'
import { useNeedNotifications } from './notifications.ts'
import { navigate, type Route, useRoute } from './route.ts'
import { listNews, useSessions } from './use-sessions.ts'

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
  const needCount = inbox.sessions?.length ? `${inbox.sessions.length}${inbox.hasMore ? '+' : ''}` : undefined
  const [isSidebarOpen, setSidebarOpen] = useState(false)
  const openSidebar = useCallback(() => setSidebarOpen(true), [])

  useEffect(() => {
    if (route !== asked) navigate(route, { replace: true })
  }, [route, asked])
  useNeedNotifications(inbox.sessions)
  useEffect(() => {
    document.title = needCount ? `(${needCount}) Turnwise` : 'Turnwise'
    return () => {
      document.title = 'Turnwise'
    }
  }, [needCount])

  function page(): ReactNode {
    if (route.page === 'inbox') return <InboxPage needing={inbox.sessions} />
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
        onMade={onMade}
      />
    )
  }

  return (
    <OpenSidebarContext value={openSidebar}>
      <div className="shell">
        <Sidebar
          route={route}
          needCount={needCount}
          isConnected={isConnected}
          isOpen={isSidebarOpen}
          setOpen={setSidebarOpen}
        />
        {page()}
      </div>
    </OpenSidebarContext>
  )
}

function useListFeed(): boolean {
  const { client, shelf } = useServer()
  const [isConnected, setConnected] = useState(true)
  useEffect(
    () =>
      followList(client, shelf, (news) => {
        setConnected(news !== 'lost')
        listNews.dispatchEvent(new Event(news))
      }),
    [client, shelf],
  )
  return isConnected
}
