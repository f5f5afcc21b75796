import { Bell, ChartLine, Keyboard, LogOut, Monitor, Moon, Settings2, Sun, TriangleAlert } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useServer } from '../app/context.ts'
import { useShortcut } from '../app/keys.ts'
import { switchNotifications, useNotificationsOn } from '../app/notifications.ts'
import { hrefOf } from '../app/route.ts'
import { setTheme, THEMES, useTheme } from '../app/theme.ts'
import { signOut } from '../app/token.ts'
import { formatCount, formatName } from '../text/format.ts'
import { Fold } from '../ui/fold.tsx'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { Refusal, useCommand } from '../ui/refusal.tsx'
import { Moment } from '../ui/time.tsx'
import { ShortcutsDialog } from './shortcuts-dialog.tsx'

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon }

export function SidebarFooter({
  isConnected,
  showsQuality,
}: {
  isConnected: boolean
  showsQuality: boolean
}): ReactNode {
  const { info } = useServer()
  const theme = useTheme()
  const notifies = useNotificationsOn()
  const command = useCommand()
  const [showsShortcuts, setShowsShortcuts] = useState(false)
  useShortcut('/', () => setShowsShortcuts(true))

  return (
    <div className="sidebar-footer">
      <Problems />
      {info.addenda && (
        <a className="nav-link" href={hrefOf({ page: 'quality' })} aria-current={showsQuality ? 'page' : undefined}>
          <ChartLine />
          Addenda quality
        </a>
      )}
      <Refusal>{command.refusal}</Refusal>
      <div className="account">
        <span className="clipped">{isConnected ? `${info.agent.name} · v${info.version}` : 'Not connected'}</span>
        <Menu label="Preferences" icon={Settings2} opensUp>
          <MenuItem icon={Bell} isOn={notifies} onClick={() => command.run(() => switchNotifications(!notifies))}>
            Notify me when needed
          </MenuItem>
          <hr />
          {THEMES.map((each) => (
            <MenuItem key={each} icon={THEME_ICONS[each]} isOn={each === theme} onClick={() => setTheme(each)}>
              {formatName(each)} theme
            </MenuItem>
          ))}
          <hr />
          <MenuItem icon={Keyboard} onClick={() => setShowsShortcuts(true)}>
            Keyboard shortcuts
          </MenuItem>
          <MenuItem icon={LogOut} onClick={signOut}>
            Sign out
          </MenuItem>
        </Menu>
      </div>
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
