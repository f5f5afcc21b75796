import type { Ruled } from '../actions/rulings.ts'
import type { GatePassage, RunOutcome, Typist } from '../state/actions.ts'
import {
  type Allowance,
  GATES,
  type Gate,
  type Json,
  type Preview,
  type Progress,
  type ResultState,
  type Role,
} from '../vocabulary.ts'

/** A call as its tool describes it. */
export interface Call extends Ruled {
  args: Json
  description: string
  /** What participants are told of it. Without this they learn only that something is done. */
  participantDescription?: string
  preview?: Preview
}

export interface Proposal extends Call {
  tool: string
  gate: Gate
  reason?: string
  estimateMs?: number
  idempotent?: true
  /** The agent's own data about the call, such as a provider's id for it. */
  meta?: Json
}

export interface ActionEvents {
  /** A gated action is `held` from here until its gate opens, which is usually in the same commit. */
  action_proposed: Proposal & { actionId: string; turnId: string; stepId: string; roundId?: string; permit?: true }
  /** Without `dueAt` the window is waiting for its notice to be delivered, or for a button press. */
  undo_window_opened: { actionIds: string[]; dueAt?: string; waitsFor?: 'delivery' | 'button' }
  undo_notice_delivered: { actionIds: string[] }
  undo_window_started: { actionIds: string[]; dueAt: string }
  undo_window_extended: { actionIds: string[]; dueAt: string; typists: Typist[] }
  /** Somebody had no chance to object, so the window that these actions had counts for nothing. */
  undo_window_voided: { actionIds: string[] }
  approval_requested: { actionId: string; code: string }
  actions_held: { actionIds: string[] }
  action_passed: { actionId: string; via: GatePassage; by?: string; edited?: Call }
  /**
   * The gate that it passed no longer covers it, so it meets its gate again, as `present` now has it. With `unstarted`,
   * that was found after `action_started` and before its tool was called.
   */
  action_sent_back: {
    actionId: string
    why: 'gate' | 'changed' | 'mode' | 'allowance'
    present?: Pick<Proposal, 'gate' | 'description' | 'participantDescription' | 'preview' | keyof Ruled>
    unstarted?: true
  }
  /** An action that had passed its gate is no longer held. */
  action_released: { actionId: string }
  action_started: { actionId: string; run: number; messageIds?: string[]; rerun?: 'restart' | 'parallel' }
  action_took_input: { actionId: string; run: number; messageIds: string[] }
  output_written: { actionId: string; offset: number; text: string }
  progress_reported: { actionId: string; progress: Progress }
  /** One of several parallel runs is over. */
  run_ended: { actionId: string; run: number; outcome: RunOutcome }
  /** An idempotent action lost its run, and will run again. */
  action_cut_off: { actionId: string }
  action_settled: {
    actionId: string
    state: ResultState
    output?: Json
    reason?: string
    /** A rejection without it is a rule's. */
    by?: string
    /** The role of whoever rejected it. Without one, it counts as an operator's word. */
    role?: Role
    /** Whether the result earns a step of its own. By default a proposal's does, and a permit's doesn't. */
    owesStep?: boolean
  }
  /** The tool of an interrupted action returned after all. */
  action_returned_late: { actionId: string; output?: Json }
  allowance_granted: Allowance
  allowance_revoked: { id: string; by: string }
}

export const stricterOf = (a: Gate, b: Gate): Gate => (GATES.indexOf(b) > GATES.indexOf(a) ? b : a)

/** The allowance that an event grants, without the event's own fields. */
export function allowanceOf(event: Allowance): Allowance {
  const { id, tool, args, description, by, patterns, despite, sandbox, participants } = event
  return { id, tool, args, description, by, patterns, despite, sandbox, participants }
}
