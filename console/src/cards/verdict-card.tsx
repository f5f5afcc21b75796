import { Gavel } from 'lucide-react'
import type { ReactNode } from 'react'
import { type ActionView, evidenceId, type SessionView, uncitedNote } from 'turnwise/client'
import { formatName } from '../text/format.ts'
import { Moment } from '../ui/time.tsx'
import { ActionCard } from './action-card.tsx'
import { EvidenceLine } from './evidence-line.tsx'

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
