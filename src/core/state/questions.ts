import type { Answer } from '../vocabulary.ts'

export interface QuestionContent {
  text: string
  /** Two to four labels, lettered A to D; none for a free answer. */
  options: string[]
  context?: string
}

export interface AskedQuestion extends QuestionContent {
  id: string
  /** The name of the person that it is put to, or `operators`. They may answer any question. */
  to?: string
  /** For a question to operators: whose turn asked it. */
  askedFor?: string
  deadlineAt?: string
  turnId?: string
  stepId?: string
  /** Set when a script asked, not the session's agent. The answer then starts no turn. */
  asker?: string
}

/** A question that can still be answered. */
export interface Question extends AskedQuestion {
  seq: number
  at: string
  expired: boolean
}

export interface UndeliveredAnswer {
  answer: Answer
  /** An answer that a verdict overtook goes with the next step, but starts none. */
  startsStep: boolean
  /** Whose turn asked the question. */
  askedFor?: string
}
