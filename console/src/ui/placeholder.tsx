import type { LucideIcon } from 'lucide-react'
import type { ReactNode } from 'react'

interface PlaceholderProps {
  icon?: LucideIcon
  title: string
  action?: ReactNode
  children?: ReactNode
}

/** What a page shows in place of its content. */
export function Placeholder({ icon: Icon, title, action, children }: PlaceholderProps): ReactNode {
  return (
    <div className="placeholder">
      {Icon && <Icon />}
      <h2>{title}</h2>
      <p>{children}</p>
      {action}
    </div>
  )
}
