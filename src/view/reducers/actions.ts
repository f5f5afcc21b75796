import { withCheckFailure } from '../../core/actions/check-results.ts'
import { type ActionEvents, allowanceOf, stricterOf } from '../../core/events/actions.ts'
import { evidenceOfAction } from '../../core/state/evidence.ts'
import type { Reducers, ViewDraft } from '../draft.ts'
import { loggedPart, type Piece, withPiece } from '../streamed.ts'
import type { ActionView, RunView } from '../types.ts'
import { deliver } from './messages.ts'

const NO_GATE = { code: undefined, dueAt: undefined, windowStartedAt: undefined, waitsFor: undefined }

function changeAll(draft: ViewDraft, ids: readonly string[], change: Partial<ActionView>): void {
  for (const id of ids) draft.actions.change(id, () => change)
}

function endRuns(runs: readonly RunView[], state: RunView['state'], endedAt: string, only?: number): RunView[] {
  return runs.map((run) =>
    run.state === 'running' && (only ?? run.number) === run.number ? { ...run, state, endedAt } : run,
  )
}

function deliverToAction(
  draft: ViewDraft,
  { actionId, messageIds, seq }: { actionId: string; messageIds?: string[]; seq: number },
): void {
  if (!messageIds) return
  // A window may begin after the action did. The messages are delivered all the same.
  const turnId = draft.actions.items.findLast(({ id }) => id === actionId)?.turnId
  deliver(draft, messageIds, { seq, turnId, actionId })
}

export function writeOutput(draft: ViewDraft, piece: ActionEvents['output_written'] & Piece): void {
  draft.actions.change(piece.actionId, (action) => {
    if (action.state !== 'running') return {}
    const [liveOutput, outputAhead] = withPiece([action.liveOutput, action.outputAhead], piece)
    return { liveOutput, outputAhead }
  })
}

const asLogged = ({ liveOutput, outputAhead }: ActionView): Partial<ActionView> => ({
  liveOutput: loggedPart([liveOutput, outputAhead]),
  outputAhead: undefined,
})

export const actionReducers: Reducers<ActionEvents> = {
  action_proposed(draft, event) {
    const { actionId, seq, turnId, stepId, roundId, tool, args, description, gate, estimateMs, preview, meta, permit } =
      event
    const call = { tool, args, description, why: event.reason, gate, estimateMs, preview, meta, permit }
    const { participantDescription, ruling, confinement } = event
    const fresh = { state: gate === 'none' ? 'ready' : 'held', proposedAt: event.at, liveOutput: '' } as const
    if (draft.header.recommendation && draft.header.recommendation.turnId !== turnId)
      draft.set({ recommendation: null })
    draft.actions.add({
      id: actionId,
      seq,
      turnId,
      stepId,
      roundId,
      ...call,
      participantDescription,
      ruling,
      confinement,
      ...fresh,
      findings: [],
      runs: [],
    })
  },
  undo_window_opened: (draft, { actionIds, dueAt, waitsFor, at, seq }) =>
    changeAll(draft, actionIds, {
      state: 'undo_window',
      announcedAt: at,
      announcedSeq: seq,
      windowStartedAt: dueAt && at,
      dueAt,
      waitsFor,
    }),
  undo_notice_delivered() {},
  undo_window_started: (draft, { actionIds, dueAt, at }) =>
    changeAll(draft, actionIds, { windowStartedAt: at, dueAt, waitsFor: undefined }),
  undo_window_extended: (draft, { actionIds, dueAt }) => changeAll(draft, actionIds, { dueAt }),
  undo_window_voided: (draft, { actionIds }) => changeAll(draft, actionIds, { state: 'held', ...NO_GATE }),
  approval_requested: (draft, { actionId, code, at, seq }) =>
    changeAll(draft, [actionId], {
      state: 'awaiting_approval',
      announcedAt: at,
      announcedSeq: seq,
      code: code || undefined,
    }),
  actions_held: (draft, { actionIds }) => changeAll(draft, actionIds, { state: 'held', ...NO_GATE }),
  action_passed: (draft, { actionId, via, by, edited }) =>
    draft.actions.change(actionId, ({ args, proposedArgs = args }) => ({
      state: 'ready',
      passed: { via, by },
      ...NO_GATE,
      ...(edited && {
        args: edited.args,
        description: edited.description,
        participantDescription: edited.participantDescription,
        preview: edited.preview,
        ruling: edited.ruling,
        confinement: edited.confinement,
        proposedArgs,
      }),
    })),
  action_sent_back(draft, { actionId, why, present, unstarted }) {
    const started = draft.notices.items.findLast(
      ({ kind, actionIds }) => kind === 'running' && actionIds?.includes(actionId),
    )
    if (unstarted) draft.notices.takeOut((notice) => notice === started)
    draft.actions.change(actionId, (action) => {
      const runs = unstarted ? action.runs.slice(0, -1) : action.runs
      return {
        ...(present && {
          gate: stricterOf(action.gate, present.gate),
          description: present.description,
          participantDescription: present.participantDescription,
          preview: present.preview,
          ruling: present.ruling,
          confinement: present.confinement,
        }),
        state: 'held',
        sentBack: why,
        passed: undefined,
        announcedAt: undefined,
        announcedSeq: undefined,
        startedAt: runs.length > 0 ? action.startedAt : undefined,
        runs,
      }
    })
  },
  action_released: (draft, { actionId }) => changeAll(draft, [actionId], { state: 'ready' }),
  action_started(draft, event) {
    const { actionId, run, rerun, at } = event
    draft.actions.change(actionId, ({ runs, startedAt = at }) => {
      const started: RunView = { number: run, rerun, state: 'running', startedAt: at }
      if (rerun === 'parallel') return { runs: [...runs, started] }
      return {
        state: 'running',
        startedAt,
        runs: [...endRuns(runs, 'discarded', at), started],
        liveOutput: '',
        outputAhead: undefined,
        progress: undefined,
      }
    })
    deliverToAction(draft, event)
  },
  action_took_input: deliverToAction,
  output_written: writeOutput,
  progress_reported: (draft, { actionId, progress }) => changeAll(draft, [actionId], { progress }),
  run_ended: (draft, { actionId, run, outcome, at }) =>
    draft.actions.change(actionId, ({ runs }) => ({ runs: endRuns(runs, outcome.state, at, run) })),
  action_cut_off: (draft, { actionId, at }) =>
    draft.actions.change(actionId, (action) => ({
      ...asLogged(action),
      state: 'ready',
      runs: endRuns(action.runs, 'interrupted', at),
    })),
  action_settled: (draft, event) =>
    draft.actions.change(event.actionId, (action) => {
      const { state, output, reason } = withCheckFailure(action, event)
      if (action.runs.length > 0) draft.addEvidence(evidenceOfAction(action, state))
      return {
        ...NO_GATE,
        ...asLogged(action),
        state,
        output,
        reason,
        settledBy: event.by,
        settledAs: event.role,
        endedAt: event.at,
        runs: endRuns(action.runs, state === 'done' || state === 'failed' ? state : 'interrupted', event.at),
      }
    }),
  action_returned_late: (draft, { actionId, output }) =>
    draft.actions.change(actionId, ({ state }) => (state === 'interrupted' ? { late: { output } } : {})),
  allowance_granted: (draft, event) => draft.set({ allowances: [...draft.header.allowances, allowanceOf(event)] }),
  allowance_revoked: (draft, { id }) =>
    draft.set({ allowances: draft.header.allowances.filter((allowance) => allowance.id !== id) }),
}
