import { type ApprovalCommands, approvalHandlers } from './actions/approvals.ts'
import { type ConsentCommands, consentHandlers, sendBackLapsed } from './actions/consent.ts'
import { openGates } from './actions/gates.ts'
import { type HoldCommands, holdActions, holdHandlers } from './actions/holds.ts'
import { type RunCommands, runHandlers, startActions } from './actions/runs.ts'
import {
  passElapsedWindows,
  startDeliveredWindows,
  type UndoWindowCommands,
  undoWindowHandlers,
} from './actions/undo-window.ts'
import type { Decision, Handlers } from './decision.ts'
import { refuse } from './errors.ts'
import { endLapsedPause, type PausingCommands, pausingHandlers } from './floor/pausing.ts'
import { type StoppingCommands, stoppingHandlers } from './floor/stopping.ts'
import { handOverMessages, type TakeOverCommands, takeOverHandlers } from './floor/take-over.ts'
import { assert } from './invariants.ts'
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
import { assertInvariants } from './state/invariants.ts'
import { type FinishingCommands, finishingHandlers } from './turns/finishing.ts'
import { routeRemark, startStepMeanwhile } from './turns/meanwhile.ts'
import { expireQuestions, type QuestionCommands, questionHandlers } from './turns/questions.ts'
import { type SecondOpinionCommands, secondOpinionHandlers } from './turns/second-opinions.ts'
import { type StepCommands, stepHandlers } from './turns/steps.ts'
import { type SummaryCommands, summaryHandlers } from './turns/summary.ts'
import { driveTurn, startTurn } from './turns/turns.ts'
import { type WakeCommands, wakeHandlers } from './wakes/wakes.ts'
import { noticeDueWakes, tellReminders } from './wakes/waking.ts'

export interface CoreCommands
  extends AmendmentCommands,
    ApprovalCommands,
    BatchingCommands,
    ConsentCommands,
    FinishingCommands,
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

/** `Commands` gives the body of each type. */
export type CommandOf<Commands, Type extends keyof Commands = keyof Commands> = {
  [One in Type]: { type: One } & Commands[One]
}[Type]

type CoreCommand = CommandOf<CoreCommands>

export const CORE_HANDLERS: Handlers<CoreCommands> = {
  ...amendmentHandlers,
  ...approvalHandlers,
  ...batchingHandlers,
  ...consentHandlers,
  ...finishingHandlers,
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

/** Emits the events that a command asks for, and then all that follows from them. */
export function decideOn<Commands>(decision: Decision, given: CommandOf<Commands>, handlers: Handlers<Commands>): void {
  const { state } = decision
  // An extension's command passes through here as one that none of these lines names.
  const command = given as CoreCommand
  if (state.seq === 0) begin(decision, command)
  if (state.forks.isCopying && command.type !== 'finish_fork') refuse('not_found', `There is no session "${state.id}".`)
  handle(decision, inSessionsNames(decision, command) as CommandOf<Commands>, handlers)
  // A halt applies no rule, since a rule may be what is broken.
  if (command.type === 'halt') recordStatus(decision)
  else applyRules(decision, state)
}

function applyRules(decision: Decision, before: SessionState): void {
  advance(decision)
  recordStatus(decision)
  if (decision.acting) tellReminders(decision)
  if (decision.state !== before) assertInvariants(decision.state)
}

function begin(decision: Decision, command: CoreCommand): void {
  if (command.type === 'send' && command.ifNew) createSession(decision, command.ifNew)
  else if (command.type !== 'create' && command.type !== 'script_asked')
    refuse('not_found', `There is no session "${decision.state.id}".`)
}

/** Every rule compares people by name, so a command's person first gets the name that is theirs alone here. */
function inSessionsNames(decision: Decision, command: CoreCommand): CoreCommand {
  if (!('by' in command)) return command
  const { state } = decision
  const author = 'author' in command ? command.author : undefined
  if (author !== undefined) return { ...command, by: relayedAuthor(state, author) }
  const by = command.type === 'typing' ? asKnownIn(state, command.by) : admit(decision, command.by)
  return by === command.by ? command : { ...command, by }
}

function handle<Commands, Type extends keyof Commands>(
  decision: Decision,
  command: CommandOf<Commands, Type>,
  handlers: Handlers<Commands>,
): void {
  handlers[command.type](decision, command)
}

/** Each batch, action and round can move only a few times in one decision. More means that two rules undo each other. */
const CHANGES_PER_ITEM = 10
const FEWEST_CHANGES_ALLOWED = 100

/** Starts over after each change, so that an earlier rule always has its say before a later one. */
function advance(decision: Decision): void {
  const { batches, actions, turn } = decision.state
  const itemCount = batches.length + actions.length + (turn?.rounds.length ?? 0)
  const most = FEWEST_CHANGES_ALLOWED + CHANGES_PER_ITEM * itemCount
  for (let count = 1; applyFirstRule(decision); count++) assert(count <= most, 'the rules come to rest')
}

const ACTION_RULES = [
  openGates,
  startDeliveredWindows,
  passElapsedWindows,
  sendBackLapsed,
  startActions,
  startStepMeanwhile,
]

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
