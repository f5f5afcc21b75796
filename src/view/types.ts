import type { Addendum } from '../addenda/extension/vocabulary.ts'
import type { Ruled } from '../core/actions/rulings.ts'
import type { ActionEvents } from '../core/events/actions.ts'
import type { TurnFiles } from '../core/events/forks.ts'
import type { ControlUse, RelationFinding } from '../core/events/messages.ts'
import type { Notice } from '../core/events/session.ts'
import type { DiscardReason, StepState, TurnState } from '../core/events/turns.ts'
import type { GatePassage } from '../core/state/actions.ts'
import type { Citable } from '../core/state/evidence.ts'
import type { Pause, TakeOver, TakeOverRequest } from '../core/state/floor.ts'
import type { FilesRestore, ForkLink } from '../core/state/forks.ts'
import type { AskedQuestion } from '../core/state/questions.ts'
import type { Summary } from '../core/state/summary.ts'
import type { Wake } from '../core/state/wakes.ts'
import type {
  Activity,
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
  Person,
  PersonRef,
  Preview,
  Progress,
  Recommendation,
  ResultState,
  Role,
  Status,
  StopFinding,
  Strategy,
  Usage,
  Verdict,
} from '../core/vocabulary.ts'

/** A session as people see it: a window of its latest turns, oldest first, and everything that is still open. */
export interface SessionView extends ViewHeader {
  messages: MessageView[]
  /** The batches that are still open. */
  batches: BatchView[]
  turns: TurnView[]
  notices: NoticeView[]
  actions: ActionView[]
  questions: QuestionView[]
  /** Pass it as `before` to get the turns before this window; null if there are none. */
  earlier: number | null
}

/** Whose a session is, who looks after it, and the application's own data about it. Only operators get these. */
export interface Belonging {
  owner: Owner | null
  assignee: PersonRef | null
  metadata: Metadata
}

export interface ViewHeader extends Belonging {
  id: string
  /** The last event that the view shows. Follow events from here. */
  seq: number
  createdAt: string
  updatedAt: string
  status: Status
  needsYou: boolean
  mode: Mode
  title: string | null
  goal: string | null
  /** The start of the first message, which stands in for a title. */
  opening: string | null
  channel: ChannelBinding | null
  /** Who is behind the names in this session. A participant gets only their own entry. */
  people: Person[]
  /** Set while nothing may start, with the reason. */
  paused: Pause | null
  /** Set while an operator has the floor. */
  takenOver: TakeOver | null
  /** Set while the agent's request for a person is open. */
  takeOverRequest: TakeOverRequest | null
  /** The session's own switch for addenda; null leaves it to the config. */
  addenda: boolean | null
  allowances: Allowance[]
  /** Those still to come, the soonest first. A participant gets their own reminders. */
  wakes: Wake[]
  recommendation: Recommendation | null
  /** What a verdict can rest on, however few turns the view has. Null for a participant. */
  citable: Citable | null
  verdict: Verdict | null
  /** The session that a restart opened in place of this one. */
  successorId: string | null
  /** The session that this one was forked from, which may have been deleted since. */
  forkedFrom: ForkLink | null
  /** The latest sessions that were forked from this one. */
  forks: ForkLink[]
  filesRestore: FilesRestore | null
  /** What the agent is told in place of the old turns. */
  summary: Summary | null
}

export type MessageState = 'batching' | 'queued' | 'delivered' | 'held' | 'withdrawn' | 'control'

/** What became of a message that was sent during a live turn. */
export type Fate = 'queued' | 'joined' | 'restarted' | 'alongside'

export interface MessageView extends Message {
  /** The event that brought it. */
  seq: number
  /** The event that gave it its place in the conversation: its delivery, or the stop that held it. */
  placedSeq: number
  role: Role
  /** Who sent it in the author's name. */
  relayedBy?: string
  state: MessageState
  batchId?: string
  whileBusy?: Strategy
  fate?: Fate
  /** With `take_over` it is `delivered`, to people and not to the agent. */
  control?: ControlUse
  screening?: { finding: StopFinding; basis: string }
  edited?: true
  /** Set while somebody is editing it: when that hold lapses, unless it is renewed. */
  editingUntilAt?: string
  /** Set once the queue has been reordered: the number whose place in line it has. */
  place?: number
  /** Where it was delivered: to a step, or to a running action. */
  turnId?: string
  stepId?: string
  actionId?: string
}

export interface BatchView {
  id: string
  author: string
  /** When its timer last restarted. */
  restartedAt: string
  dueAt: string
}

export interface TurnView {
  id: string
  number: number
  seq: number
  /** The last Retry of this turn. */
  resumedSeq?: number
  startedBy: string
  /** Set if wakes started it for that person, who did not speak. Its first step has them. */
  woken?: true
  /** What the agent was told of a fork or a restore before it. */
  remark?: string
  /** The files of the working folder that changed during it. */
  changed?: TurnFiles
  startedAt: string
  endedAt?: string
  state: TurnState
  /** Why it failed, or what stopped it if that was not a person's stop. */
  cause?: string
  /** In order of delivery, with those that joined. */
  messageIds: string[]
  /** The main steps' texts, then the parallel rounds', then the addenda. */
  text: string
  steps: StepView[]
  addenda: Addendum[]
  /** The part of `text` that the addenda make up. */
  addendaText: string
}

export interface StepView {
  id: string
  seq: number
  /** Set for a step of a parallel round. */
  roundId?: string
  state: StepState
  discardedBy?: DiscardReason
  cause?: string
  startedAt: string
  endedAt?: string
  text: string
  thought: string
  /** While deltas are ahead of the log: by how many characters. */
  textAhead?: number
  thoughtAhead?: number
  activities: Activity[]
  answers: Answer[]
  wakes?: DueWake[]
  /** The wakes that it set or moved, and without `set` those that it cancelled. */
  wakeChanges?: { id: string; set?: Wake }[]
  usage?: Usage
  /** The part of `usage` that the judges' second opinions took. */
  judgesUsage?: Usage
}

export interface NoticeView extends Omit<Notice, 'participantText' | 'shared' | 'to'> {
  seq: number
  at: string
}

/** Only operators get its `ruling` and `confinement`. */
export interface ActionView extends Ruled {
  id: string
  seq: number
  turnId: string
  stepId: string
  roundId?: string
  tool: string
  args: Json
  description: string
  /** For operators: what participants are told of it, if its tool says. */
  participantDescription?: string
  /** The agent's reason for proposing it. */
  why?: string
  gate: Gate
  estimateMs?: number
  preview?: Preview
  meta?: Json
  permit?: true
  state: OpenActionState | ResultState
  proposedAt: string
  /** When its gate last opened. A held action without it cannot be approved yet. */
  announcedAt?: string
  /** Tells one showing from the next. An approval that names it is refused once the action has been shown anew. */
  announcedSeq?: number
  code?: string
  windowStartedAt?: string
  dueAt?: string
  waitsFor?: 'delivery' | 'button'
  findings: RelationFinding[]
  passed?: { via: GatePassage; by?: string }
  /** Why it had to meet its gate again: the tool's gate got stricter, what it would do changed, or a mode or an allowance ended. */
  sentBack?: ActionEvents['action_sent_back']['why']
  /** What the agent proposed, if the operator edited it. */
  proposedArgs?: Json
  startedAt?: string
  endedAt?: string
  runs: RunView[]
  progress?: Progress
  /** What its tool has written while running. */
  liveOutput: string
  /** While deltas are ahead of the log: by how many characters. */
  outputAhead?: number
  output?: Json
  /** Why it ended as it did, and who decided that. */
  reason?: string
  settledBy?: string
  settledAs?: Role
  /** Set if its tool returned after it was interrupted. */
  late?: { output?: Json }
}

export interface RunView {
  number: number
  rerun?: 'restart' | 'parallel'
  state: 'running' | 'done' | 'failed' | 'interrupted' | 'discarded'
  startedAt: string
  endedAt?: string
}

export interface QuestionView extends AskedQuestion {
  seq: number
  at: string
  state: 'open' | 'answered' | 'expired' | 'withdrawn'
  /** Set once a channel has confirmed that the question went out. */
  sent?: { channel: string; at: string }
  answer?: Pick<Answer, 'choice' | 'label' | 'text' | 'late' | 'by'> & { via: string; at: string }
}

/** Streamed text on its way to the log. It has no `seq`, and the logged piece that follows repeats it harmlessly. */
export type Delta =
  | { type: 'text_delta'; stepId: string; offset: number; text: string; thought?: true }
  | { type: 'output_delta'; actionId: string; offset: number; text: string }

/** A session as a list shows it. */
export interface SessionSummary extends Belonging {
  id: string
  status: Status
  needsYou: boolean
  /** What it needs, if it does: the action to approve, the open question, why a person is wanted, the reason of the pause, that the agent keeps waking itself, or the cause of the failure. */
  need: { kind: 'approval' | 'question' | 'person' | 'paused' | 'wakes' | 'failure'; text: string } | null
  mode: Mode
  title: string | null
  goal: string | null
  /** The start of the first message, which stands in for a title. */
  opening: string | null
  channel: string | null
  createdAt: string
  updatedAt: string
}
