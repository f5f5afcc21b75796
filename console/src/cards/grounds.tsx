import { Scale, ShieldAlert, ShieldCheck, ShieldOff } from 'lucide-react'
import type { ReactNode } from 'react'
import { type ActionView, CONFINEMENT_LABELS, groundsOf, isForbidden } from 'turnwise/client'
import { Exact } from '../text/exact.tsx'
import { splitReason } from './action-wording.ts'

/** How the call came by its gate, and how far it can reach. */
export function Grounds({ action }: { action: ActionView }): ReactNode {
  const { confinement } = action
  const why = groundsOf(action)
  if (isForbidden(action)) return null
  if (!why && !confinement) return null
  return (
    <div className="grounds">
      {why && (
        <p className="sub-block told">
          <Scale />
          <span>
            <Exact>{why}</Exact>
          </span>
        </p>
      )}
      {confinement && (
        <p className="sub-block told" data-confinement={confinement}>
          {confinement === 'confined' ? <ShieldCheck /> : <ShieldOff />}
          {CONFINEMENT_LABELS[confinement]}
        </p>
      )}
    </div>
  )
}

/** Why it ended as it did. What went wrong shows on a folded card too. */
export function Reason({ action, isOpen }: { action: ActionView; isOpen: boolean }): ReactNode {
  // The reason of a forbidden call is worded for the model.
  if (isForbidden(action)) {
    return (
      <p className="reason">
        <Exact>{action.ruling?.why ?? ''}</Exact>
      </p>
    )
  }
  const { reason, sandboxRefusal } = splitReason(action)
  return (
    <>
      {reason && (isOpen || ['failed', 'interrupted', 'rejected'].includes(action.state)) && (
        <p className="reason" dir="auto">
          {reason}
        </p>
      )}
      {sandboxRefusal && (
        <p className="warning sandbox-refusal">
          <ShieldAlert />
          <span>
            <Exact>{sandboxRefusal}</Exact>
          </span>
        </p>
      )}
    </>
  )
}
