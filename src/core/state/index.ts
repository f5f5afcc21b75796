import type { Roster } from '../people/people.ts'
import type {
  Allowance,
  ChannelBinding,
  Json,
  Metadata,
  Mode,
  Owner,
  PersonRef,
  Recommendation,
  Status,
  Verdict,
} from '../vocabulary.ts'
import type { Action } from './actions.ts'
import { type Citable, NOTHING_CITABLE } from './evidence.ts'
import type { Pause, TakeOver, TakeOverRequest } from './floor.ts'
import { type ForkState, NO_FORKS } from './forks.ts'
import type { Batch, HeldMessage, StopMark } from './messages.ts'
import type { Question, UndeliveredAnswer } from './questions.ts'
import { NO_SPENDING, type Spending, type Spent } from './spending.ts'
import { NO_SUMMARY, type SummaryState } from './summary.ts'
import type { Turn } from './turns.ts'
import { NO_WAKES, type Wake, type WakeState } from './wakes.ts'

/** Raise this when the state's shape changes, an extension's part included: older snapshots are then rebuilt from the log. */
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
  summary: SummaryState
  /** What each extension keeps, under its name. Only that extension knows the shape. */
  extensions: Record<string, object>
}

export interface Counts {
  messages: number
  batches: number
  turns: number
  steps: number
  actions: number
  questions: number
}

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
    summary: NO_SUMMARY,
    extensions: {},
  }
}

/** The actions that an operator was asked about, and that have not started. A permit's step is busy waiting for it. */
export const waitingForOperators = ({ actions }: SessionState): Action[] =>
  actions.filter(({ wasPutToOperators, permit, state }) => wasPutToOperators && !permit && state !== 'running')

/** An extension's own part of the state. Like the rest, it must be plain JSON. */
export interface StatePart<Part> {
  of(state: SessionState): Part
  change(state: SessionState, fields: Partial<Part>): Pick<SessionState, 'extensions'>
}

export function statePart<Part extends object>(name: string, initial: Part): StatePart<Part> {
  const of = ({ extensions }: SessionState): Part => (extensions[name] as Part | undefined) ?? initial
  return {
    of,
    change: (state, fields) => ({ extensions: { ...state.extensions, [name]: { ...of(state), ...fields } } }),
  }
}
