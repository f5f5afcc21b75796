import { plus, spentOn } from '../state/spending.ts'
import type { Summary } from '../state/summary.ts'
import type { Folds } from './fold.ts'

export interface SummaryEvents {
  summary_requested: { throughTurn: number }
  /** `nextSeq` is where the next summary starts reading the log. */
  summary_written: Omit<Summary, 'at'> & { nextSeq: number }
  summary_failed: { cause: string }
}

export const summaryFolds: Folds<SummaryEvents> = {
  summary_requested: ({ summary, counts }, { throughTurn }) => ({
    summary: { ...summary, request: { throughTurn, inTurn: counts.turns } },
  }),
  summary_written: (
    { summary: { request }, spending },
    { text, throughTurn, mayHaveTakenEffect, usage, at, nextSeq },
  ) => ({
    spending: usage ? { ...spending, sinceGrant: plus(spending.sinceGrant, spentOn(usage)) } : spending,
    summary: {
      latest: { text, throughTurn, mayHaveTakenEffect, at, usage },
      nextSeq,
      // A long backlog is covered part by part.
      request: request && request.throughTurn > throughTurn ? request : null,
      failures: null,
    },
  }),
  summary_failed: ({ summary, counts }) => ({
    summary: {
      ...summary,
      request: null,
      failures: { count: (summary.failures?.count ?? 0) + 1, inTurn: counts.turns },
    },
  }),
}
