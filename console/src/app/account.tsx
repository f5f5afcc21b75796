import { LogOut, Monitor, Moon, Settings2, Sun } from 'lucide-react'
import type { ReactNode } from 'react'
import { useMemoryDialog } from '../memory/memories.tsx'
import { useSignOut } from '../sign-in/sign-out.tsx'
import { formatName } from '../text/format.ts'
import { Menu, MenuItem } from '../ui/menu.tsx'
import { useServer } from './context.ts'
import { setTheme, THEMES, useTheme } from './theme.ts'

const THEME_ICONS = { system: Monitor, light: Sun, dark: Moon }

interface AccountProps {
  /** A second line, under the name. */
  detail?: string
  opensUp?: boolean
  /** Further items for the menu. */
  children?: ReactNode
}

/** Who is signed in, with their preferences and the way out. */
export function Account({ detail, opensUp, children }: AccountProps): ReactNode {
  const { name } = useServer().info.person
  const theme = useTheme()
  const signOut = useSignOut()
  const memory = useMemoryDialog()
  return (
    <div className="account">
      <div>
        <p className="clipped" title={`Signed in as ${name}`}>
          <span className="visually-hidden">Signed in as </span>
          <bdi>{name}</bdi>
        </p>
        {detail && <small className="clipped">{detail}</small>}
      </div>
      <Menu label="Preferences" icon={Settings2} opensUp={opensUp}>
        {children}
        {memory.item}
        {THEMES.map((each) => (
          <MenuItem key={each} icon={THEME_ICONS[each]} isOn={each === theme} onClick={() => setTheme(each)}>
            {formatName(each)} theme
          </MenuItem>
        ))}
        <hr />
        <MenuItem icon={LogOut} onClick={signOut.start}>
          Sign out
        </MenuItem>
      </Menu>
      {signOut.dialog}
      {memory.dialog}
    </div>
  )
}
