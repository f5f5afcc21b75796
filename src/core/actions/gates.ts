import type { Decision } from '../decision.ts'
import { BrokenInvariant } from '../invariants.ts'
import { type CoreSentences, fill } from '../language/sentences.ts'
import { type Action, hasRun } from '../state/actions.ts'
import type { SessionState } from '../state/index.ts'
import { MINUTE_MS } from '../time.ts'
import { type AllowableCall, isAllowed } from './allowances.ts'
import { descriptionForParticipants } from './announcements.ts'
import { isHeldByMessages } from './holds.ts'
import { settle } from './results.ts'
import { openUndoWindow } from './undo-window.ts'

const LONGEST_MINOR_MS = 5 * MINUTE_MS
const FIRST_CODE = 1000
const CODE_COUNT = 9000

/** Moves each action that nothing holds any more on to its gate, or past it. */
export function openGates(decision: Decision): void {
  const { state } = decision
  const free = state.actions.filter((action) => action.state === 'held' && !isHeldByMessages(state, action))
  const sharingWindow: Action[] = []
  for (const action of free) {
    const actionId = action.id
    const via = passageWithoutAsking(state, action)
    if (action.passed) decision.emit('action_released', { actionId })
    else if (state.mode === 'guided') guide(decision, action)
    // Somebody consented to what it showed before, and no mode or allowance stands in for showing them the change.
    else if (action.sentBack > 0 && action.gate === 'approve' && action.announcedMs === null)
      requestApproval(decision, action)
    else if (action.sentBack > 0) sharingWindow.push(action)
    // Only an undo window is ever announced twice, and a change of mode must not skip it.
    else if (action.announcedMs !== null) sharingWindow.push(action)
    else if (via) decision.emit('action_passed', { actionId, via })
    else if (action.gate === 'undo') sharingWindow.push(action)
    else requestApproval(decision, action)
  }
  if (sharingWindow.length > 0) openUndoWindow(decision, sharingWindow)
}

/** What lets a gated call pass with nobody asked, if anything does. The tool and the rules have had their say in its ruling. */
export function passageWithoutAsking(state: SessionState, call: AllowableCall): 'auto' | 'allowance' | undefined {
  if (state.mode === 'guided' || call.ruling?.mustAsk) return undefined
  if (state.mode === 'auto') return 'auto'
  return isAllowed(state, call) ? 'allowance' : undefined
}

/** A turn that began in another mode may have several actions waiting, and only one of them is put to the operator. */
function guide(decision: Decision, action: Action): void {
  const { turn, actions } = decision.state
  const chosenId = turn?.actedId ?? actions.find(({ gate }) => gate !== 'none')?.id
  if (chosenId === action.id || hasRun(action)) requestApproval(decision, action)
  else settle(decision, action.id, { state: 'suggested' })
}

function requestApproval(decision: Decision, action: Action): void {
  const { sentences } = decision.settings
  const code = freshCode(decision)
  const values = {
    action_description: action.description,
    arguments: JSON.stringify(action.args),
    reason: action.reason ?? sentences.notGiven,
    estimate: describeEstimate(action.estimateMs, sentences),
  }
  decision.emit('approval_requested', { actionId: action.id, code })
  decision.say({
    kind: 'approval',
    actionIds: [action.id],
    text: fill(sentences.approval, { ...values, code }),
    shared: true,
    participantText: fill(sentences.approvalPending, {
      action_description: descriptionForParticipants(decision, action),
    }),
  })
}

function freshCode(decision: Decision): string {
  const { actions, recentCodes } = decision.state
  const taken = new Set([...recentCodes, ...actions.map(({ code }) => code)])
  const drawn = decision.draw(CODE_COUNT)
  for (let tried = 0; tried < CODE_COUNT; tried++) {
    const code = String(FIRST_CODE + ((drawn + tried) % CODE_COUNT))
    if (!taken.has(code)) return code
  }
  throw new BrokenInvariant('Expected a free approval code, and found none.')
}

function describeEstimate(estimateMs: number | null, sentences: CoreSentences): string {
  if (estimateMs === null) return sentences.notGiven
  if (estimateMs < MINUTE_MS) return sentences.briefEstimate
  const template = estimateMs > LONGEST_MINOR_MS ? sentences.majorEstimate : sentences.minorEstimate
  return fill(template, { minutes: Math.round(estimateMs / MINUTE_MS) })
}
