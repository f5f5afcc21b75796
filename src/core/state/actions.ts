import type { Ruled } from '../actions/rulings.ts'
import type { Gate, Json, Message, OpenActionState } from '../vocabulary.ts'

/** How an action got past its gate. */
export type GatePassage = 'window' | 'assent' | 'judged' | 'control' | 'code' | 'allowance' | 'auto'

export interface Action extends Ruled {
  id: string
  turnId: string
  roundId: string
  stepId: string
  /** Who started its turn, which it may outlive. */
  startedBy: string
  tool: string
  args: Json
  /** What the agent proposed, if an operator has edited it. */
  proposedArgs?: Json
  description: string
  participantDescription: string | null
  reason: string | null
  gate: Gate
  estimateMs: number | null
  idempotent: boolean
  /** The agent runs it itself, inside its step. */
  permit: boolean
  state: OpenActionState
  /** What its card showed besides the arguments. */
  previewText?: string
  proposedAt: string
  /** How it got past its gate; null until it has. */
  passed: GatePassage | 'ungated' | null
  /** How often it was shown anew because what it would do had changed. */
  sentBack: number
  /** How many of its runs were sent back before its tool was called. */
  unstartedRuns: number
  wasPutToOperators: boolean
  /** When it was last announced; null if it never was. */
  announcedMs: number | null
  /** The event that did so, which tells one showing from the next. */
  announcedSeq?: number
  /** Whether it was held from an undo window that a restart has not voided since. */
  heldFromWindow: boolean
  window: UndoWindow | null
  code: string | null
  /** Messages that its tool took, or was rerun with. */
  input: Message[]
  runs: Run[]
  runCount: number
  cutOffs: number
}

export type UndoWindow =
  | { waitsFor: 'delivery'; isDelivered?: true }
  | { waitsFor: 'button' }
  | { waitsFor: 'time'; startedMs: number; quietMs: number; dueMs: number; typists: Typist[] }

export interface Typist {
  name: string
  untilMs: number
}

/** One call of an action's tool. There are several when the tool gets parallel rounds. */
export interface Run {
  number: number
  input: Message[]
  outcome: RunOutcome | null
}

/** With `othersGoOn`, the gated actions that were to follow are not cancelled. */
export type RunOutcome = { output?: Json } & (
  | { state: 'done' }
  | { state: 'failed' | 'interrupted'; reason: string; othersGoOn?: true }
)

/** Whether its tool has ever been called. */
export const hasRun = ({ runCount, unstartedRuns }: Action): boolean => runCount > unstartedRuns

/** Whether an operator was asked about it, and no allowance has answered in their place. */
export const wasApproved = ({ wasPutToOperators, passed }: Action): boolean =>
  wasPutToOperators && passed !== 'allowance'
