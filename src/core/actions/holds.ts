import { type Decision, type Handlers, maySteer } from '../decision.ts'
import { isAside, type RelationFinding } from '../events/messages.ts'
import { idsOf } from '../ids.ts'
import { authorOf } from '../messages/batching.ts'
import { may } from '../people/rights.ts'
import type { Action } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import { isPendingGated, settleInOrder } from './results.ts'

export interface HoldCommands {
  batch_judged: { batchId: string; revision: number; findings: RelationFinding[] }
}

export const holdHandlers: Handlers<HoldCommands> = {
  batch_judged(decision, { batchId, revision, findings }) {
    const batch = decision.state.batches.find(({ id }) => id === batchId)
    if (batch?.revision !== revision) return
    const held = actionsHeldBy(decision.state, batch)
    const current = findings.filter(({ actionId }) => held.some(({ id }) => id === actionId))
    if (current.length === 0) return
    decision.emit('batch_judged', { batchId, findings: current })
    if (current.some(({ relation }) => relation === 'change')) return supersede(decision, held, batch)
    if (batch.route === null && batch.whileBusy === null) decision.emit('batch_routed', { batchId, route: 'queue' })
    for (const action of decision.state.actions) {
      const isFree = action.heldFromWindow && !isHeldByMessages(decision.state, action)
      if (isFree) decision.emit('action_passed', { actionId: action.id, via: 'judged' })
    }
  },
}

const mayHold = (state: SessionState, batch: Batch): boolean =>
  !isAside(batch.whileBusy) && maySteer(state, authorOf(batch))

/** The agent reads a participant's message before such an action starts, so no judge has to end it on their word. */
const belongsToOperators = ({ turn }: SessionState, { state, wasPutToOperators, permit }: Action): boolean =>
  state === 'awaiting_approval' || (wasPutToOperators && !permit && turn?.failure === null)

const holds = (state: SessionState, batch: Batch, action: Action): boolean =>
  isPendingGated(action) &&
  !batch.cleared.includes(action.id) &&
  mayHold(state, batch) &&
  (!belongsToOperators(state, action) || may(authorOf(batch), 'approve'))

export const actionsHeldBy = (state: SessionState, batch: Batch): Action[] =>
  state.actions.filter((action) => holds(state, batch, action))

export const batchesHolding = (state: SessionState, action: Action): Batch[] =>
  state.batches.filter((batch) => holds(state, batch, action))

export const isHeldByMessages = (state: SessionState, action: Action): boolean =>
  state.batches.some((batch) => holds(state, batch, action))

/** A message that has not been judged against a gated action holds it. An operator's supersedes one that awaits approval. */
export function holdActions(decision: Decision): void {
  if (decision.state.actions.length === 0) return
  for (const batch of decision.state.batches) {
    const awaiting = actionsHeldBy(decision.state, batch).filter(({ state }) => state === 'awaiting_approval')
    if (awaiting.length > 0) supersede(decision, awaiting, batch)
  }
  const { state } = decision
  const caught = state.actions.filter((action) => action.state !== 'held' && isHeldByMessages(state, action))
  if (caught.length > 0) decision.emit('actions_held', { actionIds: idsOf(caught) })
}

/** A window that a message holds ends when that is judged. One written before the notice must not cut it short. */
export function voidUnseenWindows(decision: Decision, batchId: string, sentMs: number): void {
  const { state } = decision
  const batch = state.batches.find(({ id }) => id === batchId)
  const unseen = (batch ? actionsHeldBy(state, batch) : []).filter(
    ({ window, heldFromWindow, announcedMs }) =>
      (heldFromWindow || window?.waitsFor === 'time') && announcedMs !== null && sentMs < announcedMs,
  )
  if (unseen.length > 0) decision.emit('undo_window_voided', { actionIds: idsOf(unseen) })
}

function supersede(decision: Decision, actions: readonly Action[], by: Batch): void {
  const { state } = decision
  const own = state.batches.filter((batch) => batch.author === by.author && mayHold(state, batch))
  // All that its author has said against the plan is one correction, and it overtakes none of their earlier messages.
  const last = own.findLastIndex((batch) => batch.id === by.id || actions.some((action) => holds(state, batch, action)))
  settleInOrder(decision, actions, { state: 'superseded', reason: 'A new message changed the plan.', by: by.author })
  for (const { id, route } of own.slice(0, last + 1)) {
    if (route !== 'correction') decision.emit('batch_routed', { batchId: id, route: 'correction' })
  }
}
