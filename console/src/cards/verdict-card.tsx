import { Gavel, MessageSquareReply } from 'lucide-react'
import type { ReactNode } from 'react'
import {
  type ActionView,
  type Evidence,
  evidenceFacts,
  evidenceId,
  type SessionView,
  uncitedNote,
} from 'turnwise/client'
import { Exact } from '../text/exact.tsx'
import { formatName } from '../text/format.ts'
import { Moment } from '../ui/time.tsx'
import { ActionCard } from './action-card.tsx'
import { ACTION_STATES } from './action-wording.ts'

interface VerdictCardProps {
  verdict: NonNullable<SessionView['verdict']>
  actions: ActionView[]
}

export function VerdictCard({ verdict, actions }: VerdictCardProps): ReactNode {
  const { outcome, rationale, by, at, evidence } = verdict
  const uncited = uncitedNote(verdict)
  return (
    <section className="thread-item card verdict" aria-label="Verdict">
      <div className="sub-block">
        <Gavel />
        <span className="facts">
          <span>Verdict</span>
          <span>concluded by {by}</span>
          <Moment at={at} />
        </span>
      </div>
      <h2>{formatName(outcome)}</h2>
      {rationale && (
        <p className="plain" dir="auto">
          {rationale}
        </p>
      )}
      {evidence.length > 0 && <h3>Rests on</h3>}
      {evidence.map((item) => {
        const key = evidenceId(item)
        const action = actions.find(({ id }) => id === key)
        return action ? <ActionCard key={key} action={action} /> : <EvidenceLine key={key} item={item} />
      })}
      {uncited && <small className="muted">{uncited}</small>}
    </section>
  )
}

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
