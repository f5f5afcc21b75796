import { Brain } from 'lucide-react'
import type { ReactNode } from 'react'
import { hrefOf } from '../app/route.ts'
import { PageHeader } from '../ui/page-header.tsx'
import { Memories } from './memories.tsx'

export function MemoryPage(): ReactNode {
  return (
    <main className="page">
      <PageHeader title="Memory" />
      <div className="scroller">
        <div className="column memory-page">
          <Memories />
        </div>
      </div>
    </main>
  )
}

export function MemoryLink({ isCurrent }: { isCurrent: boolean }): ReactNode {
  return (
    <a className="nav-link" href={hrefOf({ page: 'memory' })} aria-current={isCurrent ? 'page' : undefined}>
      <Brain />
      Memory
    </a>
  )
}
