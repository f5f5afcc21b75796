import { Inbox, SquarePen, X } from 'lucide-react'
import { type MouseEvent, type ReactNode, useEffect, useRef } from 'react'
import { useServer } from '../app/context.ts'
import { useShortcut } from '../app/keys.ts'
import { hrefOf, type Route } from '../app/route.ts'
import { Button } from '../ui/button.tsx'
import { SidebarFooter } from './footer.tsx'
import { SessionList } from './session-list.tsx'

interface SidebarProps {
  route: Route
  needCount: string | undefined
  isConnected: boolean
  /** On a narrow screen it is a drawer. */
  isOpen: boolean
  setOpen(isOpen: boolean): void
}

export function Sidebar({ route, needCount, isConnected, isOpen, setOpen }: SidebarProps): ReactNode {
  const { isStaff } = useServer()
  const frame = useRef<HTMLElement>(null)
  const closeButton = useRef<HTMLButtonElement>(null)
  const current = (page: Route['page']): 'page' | undefined => (route.page === page ? 'page' : undefined)
  const closeOnLink = ({ target }: MouseEvent): unknown => (target as Element).closest('a') && setOpen(false)

  useShortcut('k', () => {
    const search = frame.current?.querySelector('input')
    if (search?.checkVisibility()) search.select()
    else setOpen(true)
  })
  useEffect(() => {
    if (!isOpen) return
    const opener = document.activeElement as HTMLElement | null
    closeButton.current?.focus()
    return () => opener?.focus()
  }, [isOpen])

  return (
    <>
      <nav
        ref={frame}
        className="sidebar"
        aria-label="Sessions"
        data-open={isOpen || undefined}
        onClick={closeOnLink}
        onKeyDown={({ key }) => key === 'Escape' && setOpen(false)}
      >
        <div className="brand">
          <img src="icon.svg" alt="" width={22} height={22} />
          Turnwise
          <Button
            ref={closeButton}
            className="close-sidebar"
            icon={X}
            label="Hide sessions"
            onClick={() => setOpen(false)}
          />
        </div>
        <a className="nav-link" href={hrefOf({ page: 'new' })} aria-current={current('new')}>
          <SquarePen />
          New session
        </a>
        {isStaff && (
          <a className="nav-link" href={hrefOf({ page: 'inbox' })} aria-current={current('inbox')}>
            <Inbox />
            Needs you
            {needCount && <span className="count">{needCount}</span>}
          </a>
        )}
        <SessionList openId={'id' in route ? route.id : undefined} />
        <SidebarFooter isConnected={isConnected} page={route.page} />
      </nav>
      {isOpen && <div className="scrim" aria-hidden onClick={() => setOpen(false)} />}
    </>
  )
}
