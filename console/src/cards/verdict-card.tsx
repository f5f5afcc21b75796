import { CircleCheck } from 'lucide-react'
import type { ReactNode } from 'react'
import type { ActionView, SessionView } from 'turnwise/client'
import { Exact } from '../text/exact.tsx'
import { formatName } from '../text/format.ts'
import { Moment } from '../ui/time.tsx'
import { ActionCard } from './action-card.tsx'
import { ACTION_STATES } from './action-wording.ts'

interface VerdictCardProps {
  verdict: NonNullable<SessionView['verdict']>
  actions: ActionView[]
}

export function VerdictCard({
  verdict: { outcome, rationale, by, at, evidence },
  actions,
}: VerdictCardProps): ReactNode {
  return (
    <section className="entry card verdict" aria-label="Verdict">
      <div className="sub-block">
        <CircleCheck />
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
      {evidence.map(({ actionId, description, state }) => {
        const action = actions.find(({ id }) => id === actionId)
        return action ? (
          <ActionCard key={actionId} action={action} />
        ) : (
          <p key={actionId} className="sub-block">
            <Exact>{`${description} · ${ACTION_STATES[state].label}`}</Exact>
          </p>
        )
      })}
    </section>
  )
}
