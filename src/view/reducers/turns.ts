import type { SummaryEvents } from '../../core/events/summary.ts'
import type { TurnEvents } from '../../core/events/turns.ts'
import { ignore, type Reducers, type ViewDraft } from '../draft.ts'
import { loggedPart, type Piece, withPiece } from '../streamed.ts'
import type { StepView } from '../types.ts'
import { sumOf } from '../usage.ts'
import { deliver } from './messages.ts'

export function writeText(draft: ViewDraft, piece: TurnEvents['text_written'] & Piece): void {
  draft.changeStep(piece.stepId, (step) => {
    if (step.state !== 'live') return {}
    if (piece.thought) {
      const [thought, thoughtAhead] = withPiece([step.thought, step.thoughtAhead], piece)
      return { thought, thoughtAhead }
    }
    const [text, textAhead] = withPiece([step.text, step.textAhead], piece)
    return { text, textAhead }
  })
}

const asLogged = ({ text, textAhead, thought, thoughtAhead }: StepView): Partial<StepView> => ({
  text: loggedPart([text, textAhead]),
  thought: loggedPart([thought, thoughtAhead]),
  textAhead: undefined,
  thoughtAhead: undefined,
})

export const turnReducers: Reducers<TurnEvents> = {
  turn_started(draft, { turnId, number, startedBy, woken, remark, seq, at }) {
    const empty = { messageIds: [], text: '', steps: [], addenda: [], addendaText: '' }
    draft.turns.add({ id: turnId, number, seq, startedBy, woken, remark, startedAt: at, state: 'live', ...empty })
  },
  turn_resumed(draft, { turnId, discardedStepIds, seq }) {
    draft.turns.change(turnId, () => ({ state: 'live', resumedSeq: seq, endedAt: undefined, cause: undefined }))
    for (const stepId of discardedStepIds)
      draft.changeStep(stepId, () => ({ state: 'discarded', discardedBy: 'retry' }))
  },
  step_started(draft, { stepId, turnId, roundId, messageIds, answers = [], wakes, seq, at }) {
    const step: StepView = {
      id: stepId,
      seq,
      roundId,
      state: 'live',
      startedAt: at,
      text: '',
      thought: '',
      activities: [],
      answers,
      wakes,
    }
    draft.turns.change(turnId, ({ steps }) => ({ steps: [...steps, step] }))
    deliver(draft, messageIds, { seq, turnId, stepId })
  },
  step_took_input: (draft, { stepId, turnId, messageIds, seq }) => deliver(draft, messageIds, { seq, turnId, stepId }),
  text_written: writeText,
  activity_reported: (draft, { stepId, activity }) =>
    draft.changeStep(stepId, ({ activities }) => ({
      activities: activities.some(({ id }) => id === activity.id)
        ? activities.map((other) => (other.id === activity.id ? activity : other))
        : [...activities, activity],
    })),
  usage_reported: (draft, { stepId, usage }) =>
    draft.changeStep(stepId, ({ judgesUsage }) => ({ usage: sumOf(judgesUsage, usage) })),
  second_opinion_used(draft, { stepId, usage }) {
    // A turn's usage is the sum of its steps', so the call counts with the latest of them.
    if (stepId)
      draft.changeStep(stepId, (step) => ({
        usage: sumOf(step.usage, usage),
        judgesUsage: sumOf(step.judgesUsage, usage),
      }))
  },
  step_ended: (draft, { stepId, state, reason, cause, at }) =>
    draft.changeStep(stepId, (step) => ({ ...asLogged(step), state, discardedBy: reason, cause, endedAt: at })),
  round_failed: ignore,
  turn_ended: (draft, { turnId, state, cause, at }) =>
    draft.turns.change(turnId, () => ({ state, cause, endedAt: at })),
}

export const summaryReducers: Reducers<SummaryEvents> = {
  summary_requested: ignore,
  summary_written: (draft, { text, throughTurn, mayHaveTakenEffect, usage, at }) =>
    draft.set({ summary: { text, throughTurn, mayHaveTakenEffect, at, usage } }),
  summary_failed: ignore,
}
