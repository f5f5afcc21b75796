import type { SummaryEvents } from '../../core/events/summary.ts'
import { ignore, type Reducers } from '../draft.ts'

export const summaryReducers: Reducers<SummaryEvents> = {
  summary_requested: ignore,
  summary_written: (draft, { text, throughTurn, mayHaveTakenEffect, usage, at }) =>
    draft.set({ summary: { text, throughTurn, mayHaveTakenEffect, at, usage } }),
  summary_failed: ignore,
}
