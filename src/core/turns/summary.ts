import type { Handlers } from '../decision.ts'
import type { SummaryEvents } from '../events/summary.ts'
import type { SessionState } from '../state/index.ts'

/** After each failure in a row, twice as many turns pass before the next try, up to this. */
const MOST_TURNS_BETWEEN_TRIES = 32

/** `afterTurn` is where the summary ended when the work began, so that a repeated report is ignored. */
export interface SummaryCommands {
  summary_wanted: { throughTurn: number }
  summarizer_returned: { afterTurn: number; summary: SummaryEvents['summary_written'] }
  summarizer_threw: { afterTurn: number; cause: string }
}

export const lastSummarizedTurn = ({ summary }: SessionState): number => summary.latest?.throughTurn ?? 0

export function mayRequestSummary({ summary: { request, failures }, counts }: SessionState): boolean {
  if (request) return false
  return !failures || counts.turns >= failures.inTurn + Math.min(2 ** (failures.count - 1), MOST_TURNS_BETWEEN_TRIES)
}

/** It waits for the turn that asked for it, with which it would compete for the model. No later turn waits for it. */
export function summaryIsDue({ summary: { request }, turn, counts, ended, paused }: SessionState): boolean {
  return request !== null && !ended && !paused && (!turn || counts.turns > request.inTurn)
}

const isAwaited = (state: SessionState, afterTurn: number): boolean =>
  state.summary.request !== null && afterTurn === lastSummarizedTurn(state)

export const summaryHandlers: Handlers<SummaryCommands> = {
  summary_wanted(decision, { throughTurn }) {
    const { state } = decision
    // The latest turn can still change, by Retry.
    const isFinished = throughTurn < state.counts.turns
    if (mayRequestSummary(state) && isFinished && throughTurn > lastSummarizedTurn(state))
      decision.emit('summary_requested', { throughTurn })
  },

  summarizer_returned(decision, { afterTurn, summary }) {
    if (isAwaited(decision.state, afterTurn)) decision.emit('summary_written', summary)
  },

  summarizer_threw(decision, { afterTurn, cause }) {
    if (isAwaited(decision.state, afterTurn)) decision.emit('summary_failed', { cause })
  },
}
