import { type Decision, type Handlers, isOwnTurn, maySteer, type Use } from '../decision.ts'
import { refuse } from '../errors.ts'
import type { Call } from '../events/actions.ts'
import { isAside } from '../events/messages.ts'
import { wasGivenOut } from '../ids.ts'
import { present } from '../invariants.ts'
import { isBareAssent, readTypedApproval } from '../language/phrases.ts'
import { fill } from '../language/sentences.ts'
import type { Incoming } from '../messages/incoming.ts'
import { everybodyIn } from '../people/people.ts'
import { may, requireRight } from '../people/rights.ts'
import { sameJson } from '../same-json.ts'
import { type Action, hasRun } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import type { Person } from '../vocabulary.ts'
import { type Allow, grantAllowance } from './allowances.ts'
import { descriptionForParticipants } from './announcements.ts'
import { batchesHolding } from './holds.ts'
import { isPendingGated, owesStepForReason, settleInOrder } from './results.ts'
import { isForbidden } from './rulings.ts'

interface AboutAction {
  by: Person
  actionId: string
}

interface Approval {
  actionId: string
  /** Names the showing that is meant. */
  announcedSeq?: number
  edited?: Call
  allow?: Allow
}

export interface ApprovalCommands {
  approve: AboutAction & Approval
  /** If one of them is refused, none is approved. */
  approve_many: { by: Person; approvals: Approval[] }
  /** The actions in `otherIds` are rejected with it, or none is. */
  reject: AboutAction & { reason?: string; otherIds?: string[] }
  revoke_allowance: { by: Person; allowanceId: string }
}

export const approvalHandlers: Handlers<ApprovalCommands> = {
  approve: (decision, command) => approve(decision, command, command.by),

  approve_many(decision, { by, approvals }) {
    for (const approval of approvals) approve(decision, approval, by)
  },

  reject(decision, { by, actionId, otherIds = [], reason }) {
    const actions = [actionId, ...otherIds].map((id) => findDecidable(decision.state, { by, actionId: id }))
    reject(decision, actions, by, reason)
  },

  revoke_allowance(decision, { by, allowanceId }) {
    requireRight(by, 'revoke_allowance')
    if (!decision.state.allowances.some(({ id }) => id === allowanceId))
      refuse('not_found', 'There is no such allowance.')
    decision.emit('allowance_revoked', { id: allowanceId, by: by.name })
  },
}

function approve(decision: Decision, approval: Approval, by: Person): void {
  const { actionId, allow, announcedSeq } = approval
  const action = findDecidable(decision.state, { by, actionId })
  if (action.passed) refuse('wrong_state', 'That action is already past its gate.')
  if (announcedSeq !== undefined && announcedSeq !== action.announcedSeq)
    refuse('wrong_state', 'That action is no longer as it was shown, so nothing was approved. Look at it again.')
  if (action.announcedMs === null)
    refuse('wrong_state', 'That action is held until the waiting messages have been read.')
  if (batchesHolding(decision.state, action).some(({ author }) => author !== by.name)) requireRight(by, 'overrule')
  if (approval.edited || allow) requireRight(by, 'edit_action')
  if (approval.edited && action.permit)
    refuse('invalid_input', 'The agent runs this action itself, so its arguments cannot be edited.')
  if (approval.edited && hasRun(action) && !sameJson(approval.edited.args, action.args))
    refuse(
      'wrong_state',
      'That action was cut off and may have taken effect as it is, so its arguments cannot be edited. Approve or reject it.',
    )
  if (approval.edited && isForbidden(approval.edited))
    refuse('invalid_input', `Nothing was approved. ${approval.edited.ruling?.why}`)
  if (allow && decision.state.mode === 'guided')
    refuse(
      'wrong_state',
      'Nothing was approved. Guided mode asks about every action, so none can be allowed for the session. Approve it alone, or change the mode first.',
    )
  const edited = sameJson(approval.edited?.args, action.args) ? undefined : approval.edited
  decision.emit('action_passed', { actionId, via: 'control', by: by.name, edited })
  if (allow) grantAllowance(decision, { ...action, ...edited }, allow, by)
}

function reject(decision: Decision, actions: readonly Action[], by: Person, reason = ''): void {
  const result = { state: 'rejected', reason: reason || undefined, by: by.name, role: by.role } as const
  const permits = actions.filter(({ permit }) => permit)
  const proposals = actions.filter(({ permit }) => !permit)
  settleInOrder(decision, permits, { ...result, owesStep: owesStepForReason(decision, reason !== '') })
  settleInOrder(decision, proposals, result)
}

function findDecidable(state: SessionState, { by, actionId }: AboutAction): Action {
  const action = state.actions.find(({ id }) => id === actionId)
  if (!action) {
    if (wasGivenOut(state, 'actions', actionId)) refuse('wrong_state', 'That action has already been settled.')
    refuse('not_found', 'There is no such action in this session.')
  }
  if (action.gate !== 'undo' || action.wasPutToOperators) requireRight(by, 'approve')
  requireRight(by, 'decide_undo', isOwnTurn(state, by))
  if (!isPendingGated(action)) refuse('wrong_state', 'That action has already started. Use Stop to interrupt it.')
  return action
}

const awaitingApproval = ({ actions }: SessionState): Action[] =>
  actions.filter(({ state }) => state === 'awaiting_approval')

/** `approve 4821` or `reject 4821 why`. A near miss approves nothing and earns a hint. */
export function useAsApproval(decision: Decision, { by, text }: Incoming): Use | undefined {
  const awaiting = awaitingApproval(decision.state)
  const typed = awaiting.length > 0 ? readTypedApproval(text) : undefined
  if (!typed) return undefined
  // A bare number is a near miss only if it is the code; otherwise it may be a port or a year.
  if (!typed.verb && !awaiting.some(({ code }) => code === typed.code)) return undefined
  const action = may(by, 'approve') && typed.verb ? awaiting.find(({ code }) => code === typed.code) : undefined
  const apply = (): void => {
    if (!action) explainApproval(decision, awaiting, by)
    else if (typed.verb === 'approve') decision.emit('action_passed', { actionId: action.id, via: 'code', by: by.name })
    else reject(decision, [action], by, typed.reason)
  }
  return { control: 'approval', apply }
}

/** An owner can read the session before they have said anything in it. */
const mayHaveParticipants = (state: SessionState): boolean =>
  everybodyIn(state).some((person) => !may(person, 'read_internal'))

/** Participants read stops and ordinary messages, so a rejection is one even if it reads as a stop or brings a file. */
export function useAsRejection(decision: Decision, message: Incoming): Use | undefined {
  const { state } = decision
  if (state.recentCodes.length === 0 || !may(message.by, 'approve')) return undefined
  if (readTypedApproval(message.text)?.verb !== 'reject' || !mayHaveParticipants(state)) return undefined
  return useAsApproval(decision, message) ?? useAsLateApproval(decision, message)
}

/** A colleague may have decided a moment earlier, and the reason must not then reach participants as a message. */
export function useAsLateApproval(decision: Decision, { by, text }: Incoming): Use | undefined {
  const { state, settings } = decision
  const typed = state.recentCodes.length > 0 && may(by, 'approve') ? readTypedApproval(text) : undefined
  if (!typed?.verb || !state.recentCodes.some((code) => code === typed.code)) return undefined
  if (!mayHaveParticipants(state)) return undefined
  return {
    control: 'approval',
    apply: () => decision.say({ kind: 'approval_help', text: settings.sentences.approvalSettled, turnId: undefined }),
  }
}

/** A bare "yes" ends an undo window, but never gives an approval. */
export function useAsAssent(
  decision: Decision,
  { by, text, whileBusy, sentMs = decision.nowMs }: Incoming,
): Use | undefined {
  const { state } = decision
  if (state.actions.length === 0 || isAside(whileBusy) || !maySteer(state, by) || !isBareAssent(text)) return undefined
  if (state.questions.some(({ expired, to }) => !expired && may(by, 'answer', to === by.name))) return undefined
  const announced = state.actions.filter(
    ({ window, announcedMs }) =>
      window && window.waitsFor !== 'delivery' && announcedMs !== null && announcedMs <= sentMs,
  )
  const apply = (): void => {
    for (const { id } of announced) decision.emit('action_passed', { actionId: id, via: 'assent', by: by.name })
  }
  return announced.length > 0 ? { control: 'assent', apply } : undefined
}

/** An operator's bare "yes" while an approval waits is taken as a try at approving, so it supersedes nothing. */
export function useAsApprovalAttempt(decision: Decision, { by, text, whileBusy }: Incoming): Use | undefined {
  const awaiting = awaitingApproval(decision.state)
  const isAttempt = awaiting.length > 0 && !isAside(whileBusy) && may(by, 'approve') && isBareAssent(text)
  return isAttempt ? { control: 'approval', apply: () => explainApproval(decision, awaiting, by) } : undefined
}

function explainApproval(decision: Decision, awaiting: readonly Action[], to: Person): void {
  const { approvalHelp, approvalPending } = decision.settings.sentences
  for (const action of awaiting) {
    const { id, description, code } = action
    const pending = fill(approvalPending, { action_description: descriptionForParticipants(decision, action) })
    decision.say({
      kind: 'approval_help',
      actionIds: [id],
      text: fill(approvalHelp, { action_description: description, code: present(code, "an approval's code") }),
      ...(!may(to, 'approve') && { to: to.name, participantText: pending }),
    })
  }
}
