import type { StandardSchemaV1 } from '@standard-schema/spec'
import type { Wake } from '../../core/state/wakes.ts'
import type {
  ActionResult,
  Activity,
  Answer,
  Attachment,
  Confinement,
  DueWake,
  Fact,
  Gate,
  Json,
  Message,
  Metadata,
  Mode,
  Owner,
  Person,
  Preview,
  Progress,
  Strategy,
  Usage,
} from '../../core/vocabulary.ts'
import type { RuleSubject } from '../../rules/subjects.ts'
import type { HistoryEntry } from '../../view/history.ts'
import type { Logger } from '../log.ts'
import type { StepWakeInput } from '../wakes/wake-times.ts'

export type { RuleSubject }

/** A value, or a function that gives it. Declared as a method, so that a tool with typed arguments is still a `Tool`. */
type PerCall<Args, Value> = Value | { give(args: Args, context: CallContext): Value }['give']

/** A strategy, or a function of the new messages. If it throws or gives nothing, the next in line chooses. */
export type WhileBusy = Strategy | ((messages: readonly Message[]) => Strategy | undefined)

/** An agent keeps no state between steps and never waits for a person, so a waiting session survives a restart. */
export interface Agent {
  name: string
  /** What an empty session shows, such as what to try. */
  greeting?: string
  /** What participants read in its place. Default: `greeting`. */
  greetingForParticipants?: string
  whileBusy?: WhileBusy
  tools?: Record<string, Tool>
  /** Set it if a step has effects of its own. Such a step is never run again unasked. */
  runsOwnTools?: boolean
  /** Where it works. `turnwise serve` keeps checkpoints of that folder, and rules for its own tools start there. */
  workdir?: string
  /** Replaces `limits.stepTime`. */
  timeout?: string
  /** Turns old turns into `step.summary`. Without one, the agent sees only the last 200 turns. */
  summarizer?: Summarizer
  /** The agent's own model, which then also writes addenda and gives the judges a second opinion. */
  consult?: Consult
  /** For an agent that runs its own tools: how far they can reach. */
  confinement?: Confinement | (() => Confinement)
  /** Called once as the runtime starts, before any step. If it throws, the runtime does not start. */
  start?(host: AgentHost): unknown
  /** Called for each step of a turn. If it throws, the turn fails with that cause. */
  step(step: Step): unknown
  /** Called when a session is deleted, to drop whatever the agent keeps about it. */
  forget?(sessionId: string): unknown
  /** Called when the runtime closes. */
  close?(): unknown
}

/** Puts one question to a model, outside any step and with no tools, and gives the answer's text. */
export type Consult = (question: {
  instructions: string
  prompt: string
  signal: AbortSignal
  /** Set if nobody is waiting for it. On a server that answers one request at a time it then gives way to a reply. */
  canWait?: boolean
  /** Set if it is of no use behind a reply. While such a server writes one, it may reject at once. */
  unlessBusy?: boolean
  /** The most that the answer may take, reasoning included. */
  maxOutputTokens?: number
  onUsage?(usage: Usage): void
}) => Promise<string>

/** How an agent reaches operators outside any one turn. */
export interface AgentHost {
  log: Logger
  /** Tells operators of a fault that lasts, such as a revoked credential. Null says that it is over. */
  setProblem(key: string, message: string | null): void
}

export interface Summarizer {
  /** About how many tokens the summary and the turns after it may take. A new one is due before that. Default: 100,000. */
  historyTokens?: number | ((sessionId: string) => number)
  /** Gives the new summary, which replaces the earlier one. No turn waits for it, and none fails if it throws. */
  write(job: SummaryJob): string | Promise<string>
}

export interface SummaryJob extends Pick<Step, 'sessionId' | 'people' | 'timeZone' | 'readAttachment' | 'usage'> {
  /** The summary so far. */
  earlier: string | undefined
  /** The turns that follow it, which the new summary must cover too. */
  history: HistoryEntry[]
  /** Aborted by a shutdown, or when the session ends or is deleted. */
  signal: AbortSignal
}

/** Whom a call of a tool is for. */
export interface CallContext {
  sessionId: string
  /** Whose turn it is. It comes from their credential, so a tool can trust it where it cannot trust its arguments. */
  person: Person
  /** Whose session it is. In an operator's turn, this says which customer they are acting for. */
  owner: Owner | null
  /** The application's own data about the session. */
  metadata: Metadata
  mode: Mode
  /**
   * Once an action has passed its gate, the text of the preview that it had there. `preview` may give it again if it
   * still holds, and `run` can refuse if it doesn't.
   */
  earlierPreview?: string
}

export interface Tool<Args = unknown> {
  /** Tells a model what the tool is for. */
  description?: string
  input?: StandardSchemaV1<unknown, Args>
  /** Default: `approve` if the estimate is a minute or more, else `undo`. */
  gate?: PerCall<Args, Gate | undefined>
  /** How long it takes, such as `5m`. */
  estimate?: PerCall<Args, string | undefined>
  /** Default: `limits.toolTime`, or three times the estimate if that is longer. */
  timeout?: PerCall<Args, string | undefined>
  /** Whether it may run again, with the same `actionId`, after a crash cut it off. */
  idempotent?: boolean
  /** Set it if the tool never changes a file, so that the working folder needs no checkpoint before it. */
  readOnly?: boolean
  whileBusy?: WhileBusy
  /**
   * Whether a participant's turn may use it. A model is offered it there only with `true`, while code of your own can
   * propose it unless this is `false`.
   */
  participants?: boolean
  /** For a tool that runs commands: how far this one can reach. With `outside` or `unavailable` it always needs approval. */
  confinement?: PerCall<Args, Confinement | undefined>
  /** What the `match` of a rule is about in this call. Default: each text among its arguments. */
  subject?(args: Args, context: CallContext): RuleSubject | undefined | Promise<RuleSubject | undefined>
  /** Completes "I plan to: …". Called before the gate; if it throws, the action fails. */
  describe?(args: Args, context: CallContext): string
  /** What participants read in its place. Default: `describe`, unless `participants` is `false`. */
  describeForParticipants?(args: Args, context: CallContext): string
  /** What the action's card shows, such as a diff. Called before the gate; if it throws, the action fails. */
  preview?(args: Args, context: CallContext): Preview | undefined | Promise<Preview | undefined>
  /**
   * Called once the gate is passed. What it returns is stored as JSON. If it throws, the action fails: `ActionFailed`
   * keeps an output too. Throw `OutcomeUnknown` if it may have taken effect.
   */
  run(args: Args, context: ToolContext): unknown
}

/** How a running step or tool hears of messages that extend the turn. */
export interface LiveInput {
  /** The messages that have come since the last call. Taking them delivers them; otherwise the next step gets them. */
  takeInput(): Message[]
  /** Calls the listener whenever there is something new to take, until the returned function is called. */
  onInput(listener: () => void): () => void
}

export interface ToolContext extends LiveInput, CallContext {
  /** Unique, and the same when an idempotent action runs again: an idempotency key. */
  actionId: string
  /** Aborted by a stop, a restart, the time limit or a shutdown. */
  signal: AbortSignal
  /** A line of text, a fraction from 0 to 1, or both. */
  progress(update: string | number | Progress): void
  /** Shows output while the tool runs. */
  write(text: string): void
}

export interface Step extends LiveInput, Omit<CallContext, 'earlierPreview'> {
  /** Everybody who has acted in the session, has a token for it, or owns it. Its participants read whatever the step writes. */
  people: Person[]
  goal: string | undefined
  /** Aborted by a stop, a restart, the time limit or a shutdown. Whatever the step does afterwards is ignored. */
  signal: AbortSignal
  /** The messages that are new to this step. One that runs again gets its old ones too. */
  input: Message[]
  /** Their texts, joined by line breaks. */
  text: string
  /** This turn's actions that were settled since the last step. */
  results: ActionResult[]
  answers: Answer[]
  /** The wakes that are due in this step, the oldest first. Nobody has spoken, so the step may stay silent. */
  wakes: DueWake[]
  /** The reminders of the person whose turn it is, and the agent's other wakes for them, that are still to come. */
  pendingWakes: Wake[]
  /** This turn's actions that are with an operator. The step then answers what a participant said meanwhile. */
  waiting: Pick<ActionResult, 'actionId' | 'tool' | 'args'>[]
  /** In a `parallel` round gated proposals are only suggested, and in guided mode's `report` all are. */
  purpose: 'main' | 'parallel' | 'report'
  /** The outcomes that `recommend` takes. */
  outcomes: readonly string[]
  /** Whether the reply may get addenda, and so should not end with a question. */
  addenda: boolean
  /** What `remember` last stored for this session. */
  memo: Json
  /** What is remembered of this person across sessions. It is there only with `memory` on, in a session that is theirs alone. */
  memory: Memory | undefined
  /** When the step began, as an ISO instant. */
  now: string
  /** The IANA name of the person's zone, or else of the config's. */
  timeZone: string
  /** What the agent's summarizer has made of the turns up to the one numbered `throughTurn`. */
  summary: { text: string; throughTurn: number } | undefined

  /**
   * The session as a conversation: the turns after the summary, and 200 at most. With `limit` it is that many of the
   * last turns, and with `before` those before the turn of that number.
   */
  history(page?: { limit?: number; before?: number }): Promise<HistoryEntry[]>
  /** The content of an attachment of this session; undefined if it is only an address elsewhere. */
  readAttachment(attachment: Attachment): Promise<Uint8Array | undefined>
  write(text: string): void
  /** Streams reasoning, which operators can see and which is no part of the turn's text. */
  think(text: string): void
  /**
   * The action is gated and run after the step returns. `meta` comes back in the history. It replaces the `waiting`
   * calls of that tool, except those that the step proposes again.
   */
  propose(tool: string, args?: unknown, options?: { reason?: string; meta?: Json }): void
  /** Takes one of the `waiting` actions back, once the step returns. */
  withdraw(actionId: string): void
  /**
   * Doesn't wait: the answer is input to a later step. It goes to the person whose turn it is, or with `to` to operators
   * alone. Throws if the question is malformed.
   */
  ask(question: { text: string; options?: string[]; context?: string; deadline?: string; to?: 'operators' }): void
  /**
   * Has a turn start for this person at some time, once the step has returned. With `id` it moves that wake. Throws if
   * the time is not valid, or if the session has as many wakes as it may.
   */
  wake(wake: StepWakeInput): Pick<Wake, 'id' | 'dueAt'>
  /** Cancels one of the `pendingWakes`, once the step has returned. */
  cancelWake(id: string): void
  /** Asks operators to take the session over. Only they read the reason. The agent goes on until one of them does. */
  requestTakeOver(reason?: string): void
  /** Only an operator records a verdict. An outcome that is not in `outcomes` is ignored. */
  recommend(outcome: string, rationale: string): void
  /** For an agent that runs its own tools: waits at the gate, and says whether it may go ahead. */
  permit(request: PermitRequest): Promise<boolean>
  /** Shows something that the agent does by itself. A second report with the same id replaces the first. */
  report(activity: Activity): void
  /** Sets the tokens that this step has used so far. */
  usage(usage: Usage): void
  /** Stores a small value for the session's later steps, such as an outside agent's own session id. */
  remember(memo: Json): Promise<void>
}

/** Changes count once the step has returned. Both methods throw in a turn in which the person has not spoken. */
export interface Memory {
  /** As they were when the step began, the oldest first. */
  facts: Fact[]
  /** Keeps a fact, or with `id` corrects one. */
  save(text: string, id?: string): void
  erase(id: string): void
}

export interface PermitRequest {
  description: string
  /** What participants read in its place. Without it they learn only that something is done. */
  participantDescription?: string
  args?: unknown
  /** Default: `approve`. */
  gate?: Gate
  tool?: string
  reason?: string
  preview?: Preview
  /** With it, the rules for `shell` or for the file tools count too. Its `workdir` defaults to the agent's. */
  subject?: RuleSubject
  /**
   * Settles with the action's output, or as a tool's `run` throws. If the step returns first, the action may have taken
   * effect. Without it, the action is done when the step returns.
   */
  outcome?: Promise<unknown>
  /** Aborting it withdraws the request: an action that still waits at its gate is cancelled. */
  signal?: AbortSignal
}

/** Gives an agent its types: each tool's arguments follow from its `input` schema. */
export function defineAgent<Inputs extends Record<string, unknown>>(
  agent: Omit<Agent, 'tools'> & { tools?: { [Name in keyof Inputs]: Tool<Inputs[Name]> } },
): Agent {
  return agent
}
