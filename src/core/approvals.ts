import { type Decision, type Handlers, maySteer, requireOperator } from './decision.ts'
import { refuse } from './errors.ts'
import { actionNumber, type Call } from './events/actions.ts'
import { isAside } from './events/messages.ts'
import { isAllowed } from './gates.ts'
import { batchesHolding } from './holds.ts'
import type { Incoming, Use } from './intake.ts'
import { isBareAssent, readTypedApproval } from './phrases.ts'
import { isPendingGated, settleInOrder } from './results.ts'
import { fill } from './sentences.ts'
import type { Action, SessionState } from './state.ts'
import type { Person } from './vocabulary.ts'

interface AboutAction {
  by: Person
  actionId: string
}

export interface ApprovalCommands {
  /** `allow` lets this exact call pass for the rest of the session. */
  approve: AboutAction & { edited?: Call; allow?: boolean }
  reject: AboutAction & { reason?: string }
  revoke_allowance: { by: Person; allowanceId: string }
}

export const approvalHandlers: Handlers<ApprovalCommands> = {
  approve(decision, command) {
    const { by, actionId, edited, allow } = command
    const action = findDecidable(decision.state, command)
    if (action.passed) refuse('wrong_state', 'That action is already past its gate.')
    if (action.announcedMs === null)
      refuse('wrong_state', 'That action is held until the waiting messages have been read.')
    if (batchesHolding(decision.state, action).some(({ author }) => author !== by.name))
      requireOperator(by, "run an action that somebody else's message holds")
    if (edited || allow) requireOperator(by, 'edit or allow an action')
    if (edited && action.permit)
      refuse('invalid_input', 'The agent runs this action itself, so its arguments cannot be edited.')
    decision.emit('action_passed', { actionId, via: 'control', by: by.name, edited })
    const { tool, args, description } = { ...action, ...edited }
    if (allow && !isAllowed(decision.state, { ...action, args })) {
      decision.emit('allowance_granted', { id: actionId, tool, args, description, by: by.name })
    }
  },

  reject(decision, command) {
    reject(decision, findDecidable(decision.state, command), command.by, command.reason)
  },

  revoke_allowance(decision, { by, allowanceId }) {
    requireOperator(by, 'revoke an allowance')
    if (!decision.state.allowances.some(({ id }) => id === allowanceId))
      refuse('not_found', 'There is no such allowance.')
    decision.emit('allowance_revoked', { id: allowanceId, by: by.name })
  },
}

function reject(decision: Decision, action: Action, by: Person, reason = ''): void {
  // An outside agent's protocol refuses without a reason, so only a further step can tell it why.
  const owesStep = (action.permit && decision.rules.agent.runsOwnTools && reason !== '') || undefined
  settleInOrder(decision, [action], { state: 'rejected', reason: reason || undefined, by: by.name, owesStep })
}

function findDecidable(state: SessionState, { by, actionId }: AboutAction): Action {
  const action = state.actions.find(({ id }) => id === actionId)
  if (!action) {
    if (wasProposed(state, actionId)) refuse('wrong_state', 'That action has already been settled.')
    refuse('not_found', 'There is no such action in this session.')
  }
  if (action.gate !== 'undo' || action.state === 'awaiting_approval') requireOperator(by, 'decide on an approval')
  if (!maySteer(state, by)) refuse('forbidden', 'You can only decide on actions in a turn that you started.')
  if (!isPendingGated(action)) refuse('wrong_state', 'That action has already started. Use Stop to interrupt it.')
  return action
}

function wasProposed({ salt, counts }: SessionState, actionId: string): boolean {
  const number = actionNumber(actionId)
  return actionId === `a${number}-${salt}` && number <= counts.actions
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
  const action = by.role === 'operator' && typed.verb ? awaiting.find(({ code }) => code === typed.code) : undefined
  const apply = (): void => {
    if (!action) explainApproval(decision, awaiting, by)
    else if (typed.verb === 'approve') decision.emit('action_passed', { actionId: action.id, via: 'code', by: by.name })
    else reject(decision, action, by, typed.reason)
  }
  return { control: 'approval', apply }
}

/** A bare "yes" ends an undo window, but never gives an approval. */
export function useAsAssent(
  decision: Decision,
  { by, text, whileBusy, sentMs = decision.nowMs }: Incoming,
): Use | undefined {
  const { state } = decision
  if (state.actions.length === 0 || isAside(whileBusy) || !maySteer(state, by) || !isBareAssent(text)) return undefined
  if (state.questions.some(({ expired }) => !expired)) return undefined
  const announced = state.actions.filter(
    ({ window, announcedMs }) =>
      window && window.waitsFor !== 'delivery' && announcedMs !== null && announcedMs <= sentMs,
  )
  const apply = (): void => {
    for (const { id } of announced) decision.emit('action_passed', { actionId: id, via: 'assent', by: by.name })
  }
  return announced.length > 0 ? { control: 'assent', apply } : undefined
}

/** A bare "yes" while an approval waits is taken as a try at approving, so it supersedes nothing. */
export function useAsApprovalAttempt(decision: Decision, { by, text, whileBusy }: Incoming): Use | undefined {
  const awaiting = awaitingApproval(decision.state)
  const isAttempt = awaiting.length > 0 && !isAside(whileBusy) && maySteer(decision.state, by) && isBareAssent(text)
  return isAttempt ? { control: 'approval', apply: () => explainApproval(decision, awaiting, by) } : undefined
}

function explainApproval(decision: Decision, awaiting: readonly Action[], to: Person): void {
  const { approvalHelp, approvalPending } = decision.rules.sentences
  for (const { id, description, code } of awaiting) {
    decision.say({
      kind: 'approval_help',
      actionIds: [id],
      text: fill(approvalHelp, { action_description: description, code: code ?? '' }),
      participantText: to.role === 'operator' ? null : fill(approvalPending, { action_description: description }),
    })
  }
}
