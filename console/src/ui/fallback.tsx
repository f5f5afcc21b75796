import { Component, type ReactNode } from 'react'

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
