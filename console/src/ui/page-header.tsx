import { PanelLeft } from 'lucide-react'
import { type ReactNode, use } from 'react'
import { Account } from '../app/account.tsx'
import { OpenSidebarContext } from '../app/context.ts'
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
  const openSidebar = use(OpenSidebarContext)
  return (
    <header className="page-header">
      {openSidebar && <Button className="open-sidebar" icon={PanelLeft} label="Show sessions" onClick={openSidebar} />}
      <div className="page-title">
        <h1 dir="auto">{title}</h1>
        {below}
      </div>
      {children}
      {!openSidebar && <Account />}
    </header>
  )
}
