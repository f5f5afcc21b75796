import { isDeepStrictEqual } from 'node:util'
import type { ActionView } from '../../../src/client/index.ts'
import type { SessionEvent, SessionView } from '../../../src/index.ts'
import { type Ledger, type ToolCall, wasAccepted } from '../ledger.ts'
import { demand } from './outcome.ts'
import { modeAt } from './passage.ts'

/** Whatever let a gated action pass still stands as it starts: the mode, the allowance, and what people were shown. */
export function checkConsent(
  ledger: Ledger,
  { mode }: SessionView,
  action: ActionView,
  start: SessionEvent,
  run?: ToolCall,
): void {
  const { id, preview, turnId } = action
  const passed = ledger.eventsOf('action_passed').findLast(({ actionId, seq }) => actionId === id && seq < start.seq)
  const showing = ledger.showingsOf(id).findLast(({ seq }) => seq < start.seq)
  const isUnasked = passed?.via === 'auto' || passed?.via === 'allowance'
  const wasApproved = !isUnasked && showing?.type === 'approval_requested'
  demand(mode !== 'guided' || wasApproved, `${id} started unapproved in guided mode`)
  demand(passed?.via !== 'auto' || mode === 'auto', `${id} started unasked after auto mode had ended`)
  if (passed?.via === 'allowance' && mode !== 'auto')
    demand(isAllowed(ledger, action, start), `${id} started after its allowance was revoked`)

  // A run that was cut off may itself have changed what there is to show.
  const isFirst = !ledger.eventsOf('action_cut_off').some(({ actionId, seq }) => actionId === id && seq < start.seq)
  if (!run || !isFirst) return
  demand(isUnasked || run.preview === preview?.text, `${id} did "${run.preview}", and showed "${preview?.text}"`)
  if (!wasApproved || modeAt(ledger, showing.seq) !== 'guided') return
  const earlier = ledger.runs.find(({ actionId, began }) => {
    const other = ledger.view.actions.find((each) => each.id === actionId)
    const wasGated = ledger.showingsOf(actionId).some((each) => ledger.commitOf(each).order < began.order)
    return actionId !== id && other?.turnId === turnId && wasGated && began.order < ledger.commitOf(showing).order
  })
  demand(!earlier, `${id} was the second action of a guided turn, after ${earlier?.actionId}`)
}

function isAllowed(ledger: Ledger, { tool, args }: ActionView, start: SessionEvent): boolean {
  return ledger.eventsOf('allowance_granted').some((granted) => {
    const wasRevoked = ledger
      .inputsOf('revoke')
      .filter((input) => input.target === granted.id && wasAccepted(input))
      .some(
        ({ issued, answered }) =>
          ledger.commitOf(granted).order < issued.order && (answered?.order ?? 0) < ledger.commitOf(start).order,
      )
    return granted.seq < start.seq && granted.tool === tool && isDeepStrictEqual(granted.args, args) && !wasRevoked
  })
}
