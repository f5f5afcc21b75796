import { Bell, ChartLine, Keyboard, TriangleAlert, Users } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { Account } from '../app/account.tsx'
import { useServer } from '../app/context.ts'
import { useShortcut } from '../app/keys.ts'
import { switchNotifications, useNotificationsOn } from '../app/notifications.ts'
import { hrefOf, type Route } from '../app/route.ts'
import { MemoryLink } from '../memory/memory-page.tsx'
import { formatCount } from '../text/format.ts'
import { Fold } from '../ui/fold.tsx'
import { MenuItem } from '../ui/menu.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'
import { ShortcutsDialog } from './shortcuts-dialog.tsx'

export function SidebarFooter({ isConnected, page }: { isConnected: boolean; page: Route['page'] }): ReactNode {
  const { info, shelf, may, isStaff } = useServer()
  const notifies = useNotificationsOn()
  const command = useCommand()
  const [showsShortcuts, setShowsShortcuts] = useState(false)
  useShortcut('/', () => setShowsShortcuts(true))

  return (
    <div className="sidebar-footer">
      <Problems />
      <MemoryLink isCurrent={page === 'memory'} />
      {info.addenda && may('monitor') && (
        <a
          className="nav-link"
          href={hrefOf({ page: 'quality' })}
          aria-current={page === 'quality' ? 'page' : undefined}
        >
          <ChartLine />
          Addenda quality
        </a>
      )}
      {may('manage_tokens') && (
        <a className="nav-link" href={hrefOf({ page: 'people' })} aria-current={page === 'people' ? 'page' : undefined}>
          <Users />
          People
        </a>
      )}
      <Refusal>{command.refusal}</Refusal>
      <Account opensUp detail={isConnected ? `${info.agent.name} · v${info.version}` : 'Not connected'}>
        {isStaff && (
          <MenuItem
            icon={Bell}
            isOn={notifies}
            onClick={() => command.run(() => switchNotifications(shelf, !notifies))}
          >
            Notify me when needed
          </MenuItem>
        )}
        <MenuItem icon={Keyboard} onClick={() => setShowsShortcuts(true)}>
          Keyboard shortcuts
        </MenuItem>
        <hr />
      </Account>
      {showsShortcuts && <ShortcutsDialog onClose={() => setShowsShortcuts(false)} />}
    </div>
  )
}

function Problems(): ReactNode {
  const { problems } = useServer().info
  if (problems.length === 0) return null
  const summary = (
    <>
      <TriangleAlert />
      {formatCount(problems.length, 'problem')}
    </>
  )
  return (
    <Fold className="problems" summary={summary}>
      {problems.map(({ key, message, since }) => (
        <p key={key}>
          {message}{' '}
          <span className="muted">
            Since <Moment at={since} />
          </span>
        </p>
      ))}
    </Fold>
  )
}
