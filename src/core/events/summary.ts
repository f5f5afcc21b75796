import type { Usage } from '../vocabulary.ts'
import type { Folds } from './fold.ts'
import { plus, spentOn } from './spending.ts'

/** What stands for a session's old turns. */
export interface Summary {
  text: string
  /** The last turn that it covers. */
  throughTurn: number
  /** The latest actions in those turns that were cut off. They are listed here so that no summarizer can drop them. */
  mayHaveTakenEffect: string[]
  at: string
  /** What writing its latest part took. */
  usage?: Usage
}

export interface SummaryEvents {
  summary_requested: { throughTurn: number }
  /** `nextSeq` is where the next summary starts reading the log. */
  summary_written: Omit<Summary, 'at'> & { nextSeq: number }
  summary_failed: { cause: string }
}

export interface SummaryState {
  latest: Summary | null
  nextSeq: number
  /** What is to be covered, and the turn that asked for it. */
  request: { throughTurn: number; inTurn: number } | null
  /** How often in a row it has failed, and the latest turn at the last time. */
  failures: { count: number; inTurn: number } | null
}

export const NO_SUMMARY: SummaryState = { latest: null, nextSeq: 1, request: null, failures: null }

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
