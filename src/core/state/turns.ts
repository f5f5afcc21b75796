import type { ActionResult, Answer, DueWake, Message } from '../vocabulary.ts'
import type { Spent } from './spending.ts'
import type { Woken } from './wakes.ts'

export interface Turn {
  id: string
  startedBy: string
  /** The main round, whose id is the turn's, then the parallel ones. */
  rounds: Round[]
  stepCount: number
  spent: Spent
  restarts: number
  /** The first gated action that started, which in guided mode leaves only the report. */
  actedId: string | null
  /** Set when the main round fails. The turn ends once its parallel rounds have. */
  failure: string | null
  /** Set if wakes started it, until a person speaks in it. */
  woken: Woken | null
  /** When a person began to wait for it: their first message, their answer or their Retry. Null if wakes started it. */
  askedMs: number | null
  /** Whether the agent has written anything but thoughts since the turn began, or since Retry. */
  hasSpoken: boolean
}

export interface StepInput {
  messages: Message[]
  results: ActionResult[]
  answers: Answer[]
  wakes: DueWake[]
}

/** A sequence of steps with actions between them. */
export interface Round {
  id: string
  step: Step | null
  /** Whether another step is owed, and what it gets. */
  due: boolean
  next: StepInput
  /** The messages of the last finished step, until one of its actions succeeds. Retry offers them again. */
  unserved: Message[]
  /** The last step, if it failed or was stopped. Retry discards its text. */
  brokenStepId: string | null
  /** How often in a row the owed step was cut off, and what its earlier runs asked. */
  cutOffs: number
  asked: string[]
  /** Whether its latest step began while an earlier one's actions were waiting for an operator. */
  isMeanwhile: boolean
}

export interface Step extends StepInput {
  id: string
  /** The questions that this run has asked, repeats included. */
  askCount: number
  /** What it has reported so far. */
  spent: Spent
  /** The actions that it asked permits for. With any, it may have had effects of its own. */
  permitIds: string[]
}

export const NO_INPUT: StepInput = { messages: [], results: [], answers: [], wakes: [] }
