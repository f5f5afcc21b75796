import { MessageSquareReply } from 'lucide-react'
import type { ReactNode } from 'react'
import { type Evidence, evidenceFacts } from 'turnwise/client'
import { Exact } from '../text/exact.tsx'
import { ACTION_STATES } from './action-wording.ts'

/** An action that ran or a person's answer, as a verdict cites it. */
export function EvidenceLine({ item }: { item: Evidence }): ReactNode {
  const state = 'state' in item ? item.state : undefined
  const Icon = state ? ACTION_STATES[state].icon : MessageSquareReply
  return (
    <span className="evidence-line">
      <Icon data-tone={state} />
      <span>
        <Exact>{item.description}</Exact>{' '}
        <span className="muted">
          · <Exact>{evidenceFacts(item).join(' · ')}</Exact>
        </span>
      </span>
    </span>
  )
}
