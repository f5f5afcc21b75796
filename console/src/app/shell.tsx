import { type ReactNode, useCallback, useEffect, useState } from 'react'
import { InboxPage } from '../pages/inbox-page.tsx'
import { QualityPage } from '../pages/quality-page.tsx'
import { SessionPage } from '../session/session-page.tsx'
import { Sidebar } from '../sidebar/sidebar.tsx'
import { useBlankSession } from './blank-session.ts'
import { OpenSidebarContext, useServer } from './context.ts'
import { followList } from './list-feed.ts'
import { useNeedNotifications } from './notifications.ts'
import { useRoute } from './route.ts'
import { listNews, useSessions } from './use-sessions.ts'

const INBOX_SIZE = 99

/** The operator's console: the sidebar, and the page that the address names. */
export function Shell(): ReactNode {
  const route = useRoute()
  const { blankId, onMade } = useBlankSession()
  const isConnected = useListFeed()
  const inbox = useSessions({ needsYou: true, count: INBOX_SIZE })
  const needCount = inbox.sessions?.length ? `${inbox.sessions.length}${inbox.hasMore ? '+' : ''}` : undefined
  const [isSidebarOpen, setSidebarOpen] = useState(false)
  const openSidebar = useCallback(() => setSidebarOpen(true), [])

  useNeedNotifications(inbox.sessions)
  useEffect(() => {
    document.title = needCount ? `(${needCount}) Turnwise` : 'Turnwise'
    return () => {
      document.title = 'Turnwise'
    }
  }, [needCount])

  const id = 'id' in route ? route.id : blankId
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
        {route.page === 'inbox' ? (
          <InboxPage needing={inbox.sessions} />
        ) : route.page === 'quality' ? (
          <QualityPage />
        ) : (
          // A blank page keeps its key when its first message makes the session, so typing goes on undisturbed.
          <SessionPage
            key={id}
            id={id}
            isBlank={route.page === 'new'}
            showsAudit={route.page === 'audit'}
            onMade={onMade}
          />
        )}
      </div>
    </OpenSidebarContext>
  )
}

function useListFeed(): boolean {
  const { client } = useServer()
  const [isConnected, setConnected] = useState(true)
  useEffect(
    () =>
      followList(client, (news) => {
        setConnected(news !== 'lost')
        listNews.dispatchEvent(new Event(news))
      }),
    [client],
  )
  return isConnected
}
