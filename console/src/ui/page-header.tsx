import { PanelLeft } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { Account } from '../app/account.tsx'
import { DrawerContext } from '../app/context.ts'
import { Button } from './button.tsx'

export function PageHeader({
  title,
  below,
  children,
}: {
  title: string
  below?: ReactNode
  children?: ReactNode
}): ReactNode {
  const drawer = use(DrawerContext)
  return (
    <header className="page-header">
      {drawer && (
        <Button
          className="open-sidebar"
          icon={PanelLeft}
          label="Show sessions"
          aria-description={drawer.needCount && `Needs you: ${drawer.needCount}`}
          onClick={drawer.open}
        >
          {drawer.needCount && <span className="count" data-count={drawer.needCount} />}
        </Button>
      )}
      <div className="page-title">
        <h1 dir="auto">{title}</h1>
        {below}
      </div>
      {children}
      {!drawer && <Account />}
    </header>
  )
}
