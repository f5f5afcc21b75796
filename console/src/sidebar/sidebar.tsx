import { Inbox, SquarePen, X } from 'lucide-react'
import { type KeyboardEvent, type MouseEvent, type ReactNode, useLayoutEffect, useRef } from 'react'
import { useServer } from '../app/context.ts'
import { wrapTab } from '../app/focus.ts'
import { useShortcut } from '../app/keys.ts'
import { hrefOf, type Route } from '../app/route.ts'
import { Button } from '../ui/button.tsx'
import { SidebarFooter } from './footer.tsx'
import { SessionList } from './session-list.tsx'
import type { DrawerState } from './use-drawer.ts'

interface SidebarProps {
  route: Route
  needCount: string | undefined
  isConnected: boolean
  drawer: DrawerState
}

export function Sidebar({ route, needCount, isConnected, drawer }: SidebarProps): ReactNode {
  const { isOpen, open, close } = drawer
  const { isStaff } = useServer()
  const frame = useRef<HTMLElement>(null)
  const closeButton = useRef<HTMLButtonElement>(null)
  const current = (page: Route['page']): 'page' | undefined => (route.page === page ? 'page' : undefined)
  const closeOnLink = ({ target }: MouseEvent): unknown => (target as Element).closest('a') && close()

  useShortcut('k', () => {
    open()
    const search = frame.current?.querySelector('input')
    search?.focus()
    search?.select()
  })
  useLayoutEffect(() => {
    if (isOpen && !frame.current?.contains(document.activeElement)) closeButton.current?.focus()
  }, [isOpen])

  function onKeyDown(event: KeyboardEvent): void {
    // The keys of a dialog that was opened from here arrive too.
    if (!isOpen || !frame.current?.contains(event.target as Node)) return
    if (event.key === 'Escape') close()
    else wrapTab(event)
  }

  return (
    <>
      <nav
        ref={frame}
        className="sidebar"
        aria-label="Sessions"
        data-open={isOpen || undefined}
        onClick={closeOnLink}
        tabIndex={isOpen ? -1 : undefined}
        onKeyDown={onKeyDown}
      >
        <div className="brand">
          <img src="icon.svg" alt="" width={22} height={22} />
          Turnwise
          <Button ref={closeButton} className="close-sidebar" icon={X} label="Hide sessions" onClick={close} />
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
      {isOpen && <div className="scrim" aria-hidden onClick={close} />}
    </>
  )
}
