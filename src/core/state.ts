import type { Ruled } from './actions/rulings.ts'
import type { Passage } from './events/actions.ts'
import { type AddendaState, NO_ADDENDA } from './events/addenda.ts'
import { type ForkState, NO_FORKS } from './events/forks.ts'
import type { Pause } from './events/pauses.ts'
import type { TakeOver, TakeOverRequest } from './events/people.ts'
import type { Question } from './events/questions.ts'
import { NO_SPENDING, type Spending, type Spent } from './events/spending.ts'
import { NO_SUMMARY, type SummaryState } from './events/summary.ts'
import { NO_WAKES, type Wake, type WakeState, type Woken } from './events/wakes.ts'
import type { Roster } from './people/people.ts'
import { type Citable, NOTHING_CITABLE } from './session/evidence.ts'
import type {
  ActionResult,
  Allowance,
  Answer,
  ChannelBinding,
  DueWake,
  Gate,
  Json,
  Message,
  Metadata,
  Mode,
  OpenActionState,
  Owner,
  PersonRef,
  Recommendation,
  Role,
  Route,
  Status,
  Strategy,
  Verdict,
} from './vocabulary.ts'

/** Raise this when the shape below changes: older snapshots are then rebuilt from the log. */
export const STATE_VERSION = 8

/** What is open in a session, never its history. It is immutable, and plain JSON so that it can be a snapshot. */
export interface SessionState extends Roster {
  id: string
  /** The last event folded in; 0 while the session doesn't exist. */
  seq: number
  /** Makes action and question ids unique across sessions, also between two that had the same id. */
  salt: string
  createdAt: string
  updatedAt: string
  title: string | null
  goal: string | null
  /** The start of the first message, which stands in for a title. */
  opening: string | null
  /** The messages that may yet give the opening, up to the first that can no longer change. Empty once that is the first. */
  openers: { id: string; opening: string | null }[]
  mode: Mode
  channel: ChannelBinding | null
  owner: Owner | null
  assignee: PersonRef | null
  metadata: Metadata
  takenOver: TakeOver | null
  takeOverRequest: TakeOverRequest | null
  /** Whether a participant waits for a person's words: one was asked for, or has the floor and has yet to reply. */
  awaitsPerson: boolean
  status: Status
  needsYou: boolean
  counts: Counts
  /** Undelivered messages, in the order that their batches opened. */
  batches: Batch[]
  held: HeldMessage[]
  turn: Turn | null
  /** The latest turn, if it failed or was stopped: what Retry takes up again. */
  unfinishedTurn: Turn | null
  /** Actions without a result, in order. After a gentle stop one may outlive its turn. */
  actions: Action[]
  allowances: Allowance[]
  /** The latest approval codes, which no new action gets: a stale "approve 4821" must approve nothing. */
  recentCodes: string[]
  /** Questions that can still be answered. */
  questions: Question[]
  answers: UndeliveredAnswer[]
  stopped: boolean
  /** The latest stop of the whole session, and of each participant's own messages. */
  stops: StopMark[]
  /** `coversPauseBy` names whoever had paused it when a restore paused it anew. */
  paused: (Pause & { spent?: Spent; coversPauseBy?: string }) | null
  spending: Spending
  begun: boolean
  citable: Citable
  recommendation: Recommendation | null
  verdict: Verdict | null
  /** `reminders` were pending when it was restarted, and are its successor's. */
  ended: { successorId: string | null; reminders: Wake[] } | null
  wakes: WakeState
  forks: ForkState
  memo: Json
  addenda: AddendaState
  summary: SummaryState
}

export interface Counts {
  messages: number
  batches: number
  turns: number
  steps: number
  actions: number
  questions: number
}

export interface Batch {
  id: string
  author: string
  role: Role
  messages: Message[]
  /** The earliest event that a view needs in order to show this batch. */
  sinceSeq: number
  openedMs: number
  /** When the window after the last message ends. Typing may put `dueMs` later. */
  quietMs: number
  dueMs: number
  open: boolean
  /** The strategy that its messages asked for. */
  whileBusy: Strategy | null
  route: Route | null
  /** No turn starts while a redirect's batch is open. */
  redirect: boolean
  /** Messages that a slow stop judge is still reading. */
  unscreened: string[]
  /** While any of its messages is being edited, it is not delivered. */
  editing: Editing[]
  /** Actions that this batch was judged not to change. */
  cleared: string[]
  /** Counts changes to the messages, so that a finding about older text is ignored. */
  revision: number
}

export interface Editing {
  id: string
  sinceMs: number
  untilMs: number
}

export interface HeldMessage {
  message: Message
  role: Role
  seq: number
}

export interface StopMark {
  author?: string
  sentMs: number
  unsentIds: string[]
}

export interface UndeliveredAnswer {
  answer: Answer
  /** An answer that a verdict overtook goes with the next step, but starts none. */
  startsStep: boolean
  /** Whose turn asked the question. */
  askedFor?: string
}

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
  passed: Passage | 'ungated' | null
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
  | { waitsFor: 'delivery' | 'button' }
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

export const NO_INPUT: StepInput = { messages: [], results: [], answers: [], wakes: [] }

export function initialState(id: string): SessionState {
  return {
    id,
    seq: 0,
    salt: '',
    createdAt: '',
    updatedAt: '',
    title: null,
    goal: null,
    opening: null,
    openers: [],
    mode: 'normal',
    channel: null,
    owner: null,
    assignee: null,
    metadata: {},
    people: [],
    authors: [],
    takenOver: null,
    takeOverRequest: null,
    awaitsPerson: false,
    status: 'idle',
    needsYou: false,
    counts: { messages: 0, batches: 0, turns: 0, steps: 0, actions: 0, questions: 0 },
    batches: [],
    held: [],
    turn: null,
    unfinishedTurn: null,
    actions: [],
    allowances: [],
    recentCodes: [],
    questions: [],
    answers: [],
    stopped: false,
    stops: [],
    paused: null,
    spending: NO_SPENDING,
    begun: false,
    citable: NOTHING_CITABLE,
    recommendation: null,
    verdict: null,
    ended: null,
    wakes: NO_WAKES,
    forks: NO_FORKS,
    memo: null,
    addenda: NO_ADDENDA,
    summary: NO_SUMMARY,
  }
}
