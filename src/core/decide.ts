import { type AddendaCommands, addendaHandlers } from './addenda.ts'
import { type AmendmentCommands, amendmentHandlers } from './amendments.ts'
import { type ApprovalCommands, approvalHandlers } from './approvals.ts'
import { type BatchingCommands, batchingHandlers, closeDueBatches } from './batching.ts'
import { type ChannelCommands, channelHandlers } from './channels.ts'
import { type Circumstances, Decision, type Handlers } from './decision.ts'
import { refuse } from './errors.ts'
import type { SessionEvent } from './events/index.ts'
import { openGates } from './gates.ts'
import { type HoldCommands, holdActions, holdHandlers } from './holds.ts'
import { type IntakeCommands, intakeHandlers } from './intake.ts'
import { type LifecycleCommands, lifecycleHandlers } from './lifecycle.ts'
import { routeBatch } from './live-input.ts'
import { expireQuestions, type QuestionCommands, questionHandlers } from './questions.ts'
import { type RecoveryCommands, recoveryHandlers } from './recovery.ts'
import { type RunCommands, runHandlers, startActions } from './runs.ts'
import type { SessionState } from './state.ts'
import { recordStatus } from './status.ts'
import { type StepCommands, stepHandlers } from './steps.ts'
import { type StoppingCommands, stoppingHandlers } from './stopping.ts'
import { type SummaryCommands, summaryHandlers } from './summary.ts'
import { driveTurn, startTurn } from './turns.ts'
import { passElapsedWindows, type UndoWindowCommands, undoWindowHandlers } from './undo-window.ts'

interface CommandBodies
  extends AddendaCommands,
    AmendmentCommands,
    ApprovalCommands,
    BatchingCommands,
    ChannelCommands,
    HoldCommands,
    IntakeCommands,
    LifecycleCommands,
    QuestionCommands,
    RecoveryCommands,
    RunCommands,
    StepCommands,
    StoppingCommands,
    SummaryCommands,
    UndoWindowCommands {
  /** Time has passed, and nothing else. */
  tick: Record<never, never>
}

type CommandType = keyof CommandBodies

export type Command<Type extends CommandType = CommandType> = {
  [One in Type]: { type: One } & CommandBodies[One]
}[Type]

export interface Decided {
  events: SessionEvent[]
  state: SessionState
}

const HANDLERS: Handlers<CommandBodies> = {
  ...addendaHandlers,
  ...amendmentHandlers,
  ...approvalHandlers,
  ...batchingHandlers,
  ...channelHandlers,
  ...holdHandlers,
  ...intakeHandlers,
  ...lifecycleHandlers,
  ...questionHandlers,
  ...recoveryHandlers,
  ...runHandlers,
  ...stepHandlers,
  ...stoppingHandlers,
  ...summaryHandlers,
  ...undoWindowHandlers,
  tick() {},
}

/**
 * The events that a command leads to, with all that follows from them, and the state afterwards.
 * A refusal is thrown as a `TurnwiseError`, and then nothing has changed.
 */
export function decide(state: SessionState, command: Command, circumstances: Circumstances): Decided {
  const decision = new Decision(state, circumstances)
  handle(decision, command)
  advance(decision)
  recordStatus(decision)
  return decision
}

function handle<Type extends CommandType>(decision: Decision, command: Command<Type>): void {
  const { seq, id } = decision.state
  const creates = command.type === 'create' || ('ifNew' in command && command.ifNew !== undefined)
  if (seq === 0 && !creates) refuse('not_found', `There is no session "${id}".`)
  HANDLERS[command.type](decision, command)
}

/** Starts over after each change, so that an earlier rule always has its say before a later one. */
function advance(decision: Decision): void {
  while (applyFirstRule(decision));
}

/** What follows from the state alone. Holds come before anything that could let an action start. */
function applyFirstRule(decision: Decision): boolean {
  const { batches, questions, actions, turn } = decision.state
  if (batches.length > 0 && changes(decision, closeDueBatches)) return true
  if (questions.length > 0 && changes(decision, expireQuestions)) return true
  if (actions.length > 0 && changes(decision, holdActions)) return true
  if (!decision.acting) return false
  if (batches.length > 0 && changes(decision, routeBatch)) return true
  if (actions.length > 0 && [openGates, passElapsedWindows, startActions].some((rule) => changes(decision, rule)))
    return true
  return changes(decision, turn ? driveTurn : startTurn)
}

function changes(decision: Decision, rule: (decision: Decision) => void): boolean {
  const before = decision.state
  rule(decision)
  return decision.state !== before
}
