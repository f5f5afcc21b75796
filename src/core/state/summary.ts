import type { Usage } from '../vocabulary.ts'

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

export interface SummaryState {
  latest: Summary | null
  nextSeq: number
  /** What is to be covered, and the turn that asked for it. */
  request: { throughTurn: number; inTurn: number } | null
  /** How often in a row it has failed, and the latest turn at the last time. */
  failures: { count: number; inTurn: number } | null
}

export const NO_SUMMARY: SummaryState = { latest: null, nextSeq: 1, request: null, failures: null }
