import type { LucideIcon } from 'lucide-react'
import { Component, type ReactNode } from 'react'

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

/** Keeps a part that fails to render from taking the page with it. */
export class Fallback extends Component<{ to: ReactNode; children: ReactNode }, { hasFailed: boolean }> {
  override state = { hasFailed: false }

  static getDerivedStateFromError(): { hasFailed: boolean } {
    return { hasFailed: true }
  }

  override render(): ReactNode {
    return this.state.hasFailed ? this.props.to : this.props.children
  }
}
