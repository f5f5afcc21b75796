import { type ApprovalCommands, approvalHandlers } from './actions/approvals.ts'
import { type ConsentCommands, consentHandlers, sendBackLapsed } from './actions/consent.ts'
import { openGates } from './actions/gates.ts'
import { type HoldCommands, holdActions, holdHandlers } from './actions/holds.ts'
import { type RunCommands, runHandlers, startActions } from './actions/runs.ts'
import { passElapsedWindows, type UndoWindowCommands, undoWindowHandlers } from './actions/undo-window.ts'
import { type AddendaCommands, addendaHandlers } from './addenda.ts'
import { type ChannelCommands, channelHandlers } from './channels.ts'
import { type Circumstances, Decision, type Handlers } from './decision.ts'
import { refuse } from './errors.ts'
import type { SessionEvent } from './events/index.ts'
import { endLapsedPause, type PausingCommands, pausingHandlers } from './floor/pausing.ts'
import { type StoppingCommands, stoppingHandlers } from './floor/stopping.ts'
import { handOverMessages, type TakeOverCommands, takeOverHandlers } from './floor/take-over.ts'
import { type AmendmentCommands, amendmentHandlers } from './messages/amendments.ts'
import { type BatchingCommands, batchingHandlers, closeDueBatches } from './messages/batching.ts'
import { endLapsedEditing } from './messages/editing.ts'
import { type IntakeCommands, intakeHandlers } from './messages/intake.ts'
import { routeBatch } from './messages/live-input.ts'
import { type QueueCommands, queueHandlers } from './messages/queue.ts'
import { admit, asKnownIn, relayedAuthor } from './people/admission.ts'
import { createSession } from './session/creation.ts'
import { type ForkCommands, forkHandlers } from './session/forking.ts'
import { type LifecycleCommands, lifecycleHandlers } from './session/lifecycle.ts'
import { type RecoveryCommands, recoveryHandlers } from './session/recovery.ts'
import { recordStatus } from './session/status.ts'
import type { SessionState } from './state/index.ts'
import { routeRemark, startStepMeanwhile } from './turns/meanwhile.ts'
import { expireQuestions, type QuestionCommands, questionHandlers } from './turns/questions.ts'
import { type SecondOpinionCommands, secondOpinionHandlers } from './turns/second-opinions.ts'
import { type StepCommands, stepHandlers } from './turns/steps.ts'
import { type SummaryCommands, summaryHandlers } from './turns/summary.ts'
import { driveTurn, startTurn } from './turns/turns.ts'
import { type WakeCommands, wakeHandlers } from './wakes/wakes.ts'
import { noticeDueWakes, tellReminders } from './wakes/waking.ts'

interface CommandBodies
  extends AddendaCommands,
    AmendmentCommands,
    ApprovalCommands,
    BatchingCommands,
    ChannelCommands,
    ConsentCommands,
    ForkCommands,
    HoldCommands,
    IntakeCommands,
    LifecycleCommands,
    PausingCommands,
    QuestionCommands,
    QueueCommands,
    RecoveryCommands,
    RunCommands,
    SecondOpinionCommands,
    StepCommands,
    StoppingCommands,
    SummaryCommands,
    TakeOverCommands,
    UndoWindowCommands,
    WakeCommands {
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
  ...consentHandlers,
  ...forkHandlers,
  ...holdHandlers,
  ...intakeHandlers,
  ...lifecycleHandlers,
  ...pausingHandlers,
  ...questionHandlers,
  ...queueHandlers,
  ...recoveryHandlers,
  ...runHandlers,
  ...secondOpinionHandlers,
  ...stepHandlers,
  ...stoppingHandlers,
  ...summaryHandlers,
  ...takeOverHandlers,
  ...undoWindowHandlers,
  ...wakeHandlers,
  tick() {},
}

/**
 * The events that a command leads to, with all that follows from them, and the state afterwards.
 * A refusal is thrown as a `TurnwiseError`, and then nothing has changed.
 */
export function decide(state: SessionState, command: Command, circumstances: Circumstances): Decided {
  const decision = new Decision(state, circumstances)
  if (state.seq === 0) begin(decision, command)
  if (state.forks.isCopying && command.type !== 'finish_fork') refuse('not_found', `There is no session "${state.id}".`)
  handle(decision, inSessionsNames(decision, command))
  advance(decision)
  recordStatus(decision)
  if (decision.acting) tellReminders(decision)
  return decision
}

function begin(decision: Decision, command: Command): void {
  if (command.type === 'send' && command.ifNew) createSession(decision, command.ifNew)
  else if (command.type !== 'create' && command.type !== 'script_asked')
    refuse('not_found', `There is no session "${decision.state.id}".`)
}

/** Every rule compares people by name, so a command's person first gets the name that is theirs alone here. */
function inSessionsNames(decision: Decision, command: Command): Command {
  if (!('by' in command)) return command
  const { state } = decision
  const author = 'author' in command ? command.author : undefined
  if (author !== undefined) return { ...command, by: relayedAuthor(state, author) }
  const by = command.type === 'typing' ? asKnownIn(state, command.by) : admit(decision, command.by)
  return by === command.by ? command : { ...command, by }
}

function handle<Type extends CommandType>(decision: Decision, command: Command<Type>): void {
  HANDLERS[command.type](decision, command)
}

/** Starts over after each change, so that an earlier rule always has its say before a later one. */
function advance(decision: Decision): void {
  while (applyFirstRule(decision));
}

const ACTION_RULES = [openGates, passElapsedWindows, sendBackLapsed, startActions, startStepMeanwhile]

/** What follows from the state alone. Holds come before anything that could let an action start. */
function applyFirstRule(decision: Decision): boolean {
  const { batches, questions, actions, turn, takenOver, paused, wakes } = decision.state
  if (batches.length > 0 && changes(decision, endLapsedEditing)) return true
  if (takenOver && batches.length > 0 && changes(decision, handOverMessages)) return true
  if (batches.length > 0 && changes(decision, closeDueBatches)) return true
  if (questions.length > 0 && changes(decision, expireQuestions)) return true
  if (wakes.pending.length + wakes.waiting.length > 0 && changes(decision, noticeDueWakes)) return true
  if (actions.length > 0 && changes(decision, holdActions)) return true
  if (paused) return changes(decision, endLapsedPause)
  if (!decision.acting || takenOver) return false
  if (actions.length > 0 && changes(decision, routeRemark)) return true
  if (batches.length > 0 && changes(decision, routeBatch)) return true
  if (actions.length > 0 && ACTION_RULES.some((rule) => changes(decision, rule))) return true
  return changes(decision, turn ? driveTurn : startTurn)
}

function changes(decision: Decision, rule: (decision: Decision) => void): boolean {
  const before = decision.state
  rule(decision)
  return decision.state !== before
}
