import { withCheckFailure } from '../actions/check-results.ts'
import { numberOf } from '../ids.ts'
import { present } from '../invariants.ts'
import { type Action, hasRun } from '../state/actions.ts'
import { evidenceOfAction, withEvidence } from '../state/evidence.ts'
import type { SessionState } from '../state/index.ts'
import type { Round, Turn } from '../state/turns.ts'
import { toMs } from '../time.ts'
import type { ActionResult } from '../vocabulary.ts'
import { type ActionEvents, allowanceOf, stricterOf } from './actions.ts'
import {
  changeById,
  changeRound,
  changeWhere,
  type Folds,
  NO_CHANGE,
  type Patch,
  takeMessages,
  unchanged,
} from './fold.ts'
import { changeStep } from './turns.ts'

const CODES_KEPT = 20

const inOrderOfProposal = (a: ActionResult, b: ActionResult): number => numberOf(a.actionId) - numberOf(b.actionId)

function change(state: SessionState, ids: string | string[], patch: (action: Action) => Partial<Action>): Patch {
  const matches = (action: Action): boolean => (Array.isArray(ids) ? ids.includes(action.id) : ids === action.id)
  return { actions: changeWhere(state.actions, matches, patch) }
}

function timedWindow(at: string, dueAt: string): Action['window'] {
  const dueMs = toMs(dueAt)
  return { waitsFor: 'time', startedMs: toMs(at), quietMs: dueMs, dueMs, typists: [] }
}

function withResult(turn: Turn | null, action: Action, result: ActionResult, owesStep: boolean): Turn | null {
  if (turn?.id !== action.turnId) return turn
  const done = result.state === 'done'
  return changeRound(turn, action.roundId, (round: Round) => ({
    due: round.due || owesStep,
    unserved: done ? [] : round.unserved,
    next: {
      ...round.next,
      results: [...round.next.results, result].sort(inOrderOfProposal),
      // Messages that a tool took and then did not serve would otherwise go unanswered.
      messages: done ? round.next.messages : [...round.next.messages, ...action.input],
    },
  }))
}

export const actionFolds: Folds<ActionEvents> = {
  action_proposed(state, event) {
    const { actionId, turnId, roundId = turnId, stepId, tool, args, description, gate } = event
    const action: Action = {
      id: actionId,
      turnId,
      roundId,
      stepId,
      startedBy: present(state.turn, 'the turn in which an action is proposed').startedBy,
      tool,
      args,
      description,
      participantDescription: event.participantDescription ?? null,
      reason: event.reason ?? null,
      gate,
      ruling: event.ruling,
      confinement: event.confinement,
      estimateMs: event.estimateMs ?? null,
      idempotent: event.idempotent ?? false,
      permit: event.permit ?? false,
      state: gate === 'none' ? 'ready' : 'held',
      previewText: event.preview?.text,
      proposedAt: event.at,
      passed: gate === 'none' ? 'ungated' : null,
      sentBack: 0,
      unstartedRuns: 0,
      wasPutToOperators: false,
      announcedMs: null,
      heldFromWindow: false,
      window: null,
      code: null,
      input: [],
      runs: [],
      runCount: 0,
      cutOffs: 0,
    }
    // What a later turn finds out may overturn a recommendation.
    const recommendation = state.recommendation?.turnId === turnId ? state.recommendation : null
    return {
      recommendation,
      ...(event.permit && changeStep(state, stepId, ({ permitIds }) => ({ permitIds: [...permitIds, actionId] }))),
      actions: [...state.actions, action],
      counts: { ...state.counts, actions: state.counts.actions + 1 },
    }
  },
  undo_window_opened: (state, { actionIds, dueAt, waitsFor = 'delivery', at, seq }) =>
    change(state, actionIds, () => ({
      state: 'undo_window',
      announcedMs: toMs(at),
      announcedSeq: seq,
      heldFromWindow: false,
      window: dueAt ? timedWindow(at, dueAt) : { waitsFor },
    })),
  undo_notice_delivered: (state, { actionIds }) =>
    change(state, actionIds, () => ({ window: { waitsFor: 'delivery', isDelivered: true } })),
  undo_window_started: (state, { actionIds, dueAt, at }) =>
    change(state, actionIds, () => ({ window: timedWindow(at, dueAt) })),
  undo_window_extended: (state, { actionIds, dueAt, typists }) =>
    change(state, actionIds, ({ window }) => ({
      window: window?.waitsFor === 'time' ? { ...window, dueMs: toMs(dueAt), typists } : window,
    })),
  undo_window_voided: (state, { actionIds }) =>
    change(state, actionIds, () => ({ state: 'held', heldFromWindow: false, window: null })),
  approval_requested: (state, { actionId, code, at, seq }) => ({
    ...change(state, actionId, () => ({
      state: 'awaiting_approval',
      wasPutToOperators: true,
      code,
      announcedMs: toMs(at),
      announcedSeq: seq,
      heldFromWindow: false,
    })),
    recentCodes: [...state.recentCodes, code].slice(-CODES_KEPT),
  }),
  actions_held: (state, { actionIds }) =>
    change(state, actionIds, ({ window }) => ({
      state: 'held',
      heldFromWindow: window?.waitsFor === 'time',
      window: null,
    })),
  action_passed: (state, { actionId, via, edited }) => ({
    ...change(state, actionId, ({ args, proposedArgs = args }) => ({
      ...(edited && {
        args: edited.args,
        proposedArgs,
        ruling: edited.ruling,
        confinement: edited.confinement,
        previewText: edited.preview?.text,
        description: edited.description,
        participantDescription: edited.participantDescription ?? null,
      }),
      state: 'ready',
      passed: via,
      heldFromWindow: false,
      window: null,
      code: null,
    })),
    // Whoever let it pass has seen the messages that are waiting.
    batches: state.batches.map((batch) => ({ ...batch, cleared: [...batch.cleared, actionId] })),
  }),
  action_sent_back: (state, { actionId, why, present, unstarted }) =>
    change(state, actionId, (action) => ({
      ...(present && {
        gate: stricterOf(action.gate, present.gate),
        ruling: present.ruling,
        confinement: present.confinement,
        description: present.description,
        participantDescription: present.participantDescription ?? null,
        previewText: present.preview?.text,
      }),
      state: 'held',
      passed: null,
      wasPutToOperators: false,
      code: null,
      announcedMs: null,
      announcedSeq: undefined,
      runs: [],
      sentBack: action.sentBack + (why === 'changed' ? 1 : 0),
      unstartedRuns: action.unstartedRuns + (unstarted ? 1 : 0),
    })),
  action_released: (state, { actionId }) => change(state, actionId, () => ({ state: 'ready' })),
  action_started(state, { actionId, run, messageIds, rerun }) {
    const { batches, taken } = takeMessages(state.batches, messageIds)
    const gated = state.actions.some(({ id, gate }) => id === actionId && gate !== 'none')
    const turn = state.turn && {
      ...state.turn,
      actedId: state.turn.actedId ?? (gated ? actionId : null),
      restarts: state.turn.restarts + (rerun === 'restart' ? 1 : 0),
    }
    const patch = change(state, actionId, (action) => {
      const input = [...action.input, ...taken]
      const runs =
        rerun === 'parallel'
          ? [...action.runs, { number: run, input: taken, outcome: null }]
          : [{ number: run, input, outcome: null }]
      return { state: 'running', input, runs, runCount: run }
    })
    return { ...patch, batches, turn }
  },
  action_took_input(state, { actionId, messageIds }) {
    const { batches, taken } = takeMessages(state.batches, messageIds)
    // Somebody has now spoken in the turn, even if a wake began it.
    const turn = state.turn && { ...state.turn, woken: null }
    return { ...change(state, actionId, ({ input }) => ({ input: [...input, ...taken] })), batches, turn }
  },
  output_written: unchanged,
  progress_reported: unchanged,
  run_ended: (state, { actionId, run, outcome }) =>
    change(state, actionId, ({ runs }) => ({
      runs: changeWhere(
        runs,
        ({ number }) => number === run,
        () => ({ outcome }),
      ),
    })),
  action_cut_off: (state, { actionId }) => ({
    actions: changeById(state.actions, actionId, ({ cutOffs }) => ({ state: 'ready', runs: [], cutOffs: cutOffs + 1 })),
  }),
  action_settled(state, event) {
    const { actionId, by, role = 'operator' } = event
    const action = state.actions.find(({ id }) => id === actionId)
    if (!action) return NO_CHANGE
    const { state: resultState, output, reason } = withCheckFailure(action, event)
    const result: ActionResult = { actionId, tool: action.tool, args: action.args, state: resultState }
    if (action.proposedArgs !== undefined) result.proposedArgs = action.proposedArgs
    if (output !== undefined) result.output = output
    if (reason !== undefined) result.reason = reason
    if (resultState === 'rejected' && by !== undefined) result.by = { name: by, role }
    const owesStep = event.owesStep ?? !(action.permit || resultState === 'suggested')
    return {
      actions: state.actions.filter((other) => other !== action),
      turn: withResult(state.turn, action, result, owesStep),
      unfinishedTurn: withResult(state.unfinishedTurn, action, result, owesStep),
      citable: hasRun(action) ? withEvidence(state.citable, evidenceOfAction(action, resultState)) : state.citable,
    }
  },
  action_returned_late: unchanged,
  allowance_granted: (state, event) => ({ allowances: [...state.allowances, allowanceOf(event)] }),
  allowance_revoked: (state, { id }) => ({ allowances: state.allowances.filter((allowance) => allowance.id !== id) }),
}
