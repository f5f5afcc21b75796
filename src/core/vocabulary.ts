export type Json = null | boolean | number | string | Json[] | { [key: string]: Json }

export const ROLES = ['operator', 'participant'] as const
export type Role = (typeof ROLES)[number]

/** Who gives a command. It comes from a credential or a channel, never from text. */
export interface Person {
  /** Stays the same when their name changes. */
  id: string
  name: string
  role: Role
  /** An IANA name. Without it, the config's zone is theirs. */
  timeZone?: string
}

/** A person as a caller may give them. Without an id, their name is that. */
export type PersonInput = Omit<Person, 'id'> & { id?: string }

/** A person as a session's log knows them. */
export type Author = Pick<Person, 'name' | 'role'>

/** Whose a session is, or who looks after it. */
export type PersonRef = Pick<Person, 'id' | 'name'>

/** An owner is a participant unless it says otherwise. */
export type Owner = PersonRef & { role?: Role }

/** The application's own data about a session. */
export type Metadata = Record<string, Json>

export const MODES = ['normal', 'auto', 'guided'] as const
export type Mode = (typeof MODES)[number]

export const STATUSES = [
  'idle',
  'working',
  'awaiting_command',
  'awaiting_operator',
  'stopped',
  'paused',
  'taken_over',
  'concluded',
  'ended',
] as const
export type Status = (typeof STATUSES)[number]

/** What to do with input that arrives during a live turn. */
export const STRATEGIES = ['queue', 'extend', 'restart', 'parallel'] as const
export type Strategy = (typeof STRATEGIES)[number]

/** Where a batch went. A `correction` superseded an action or may yet, so it is for the agent and never for a tool. */
export type Route = Strategy | 'correction'

export const GATES = ['none', 'undo', 'approve'] as const
export type Gate = (typeof GATES)[number]

/** How far a command that an action runs can reach. */
export const CONFINEMENTS = [
  /** It writes only in the working folder, and reaches only the hosts that are listed. */
  'confined',
  /** It can do what the server's user can, except reach the server's token, store, config and environment. */
  'keys_hidden',
  /** The operator has turned the sandbox off. */
  'off',
  /** The agent asks to run it outside the sandbox. */
  'outside',
  /** This system has no sandbox. */
  'unavailable',
] as const
export type Confinement = (typeof CONFINEMENTS)[number]

export type StopFinding = 'stop' | 'redirect' | 'none'
export type Relation = 'change' | 'assent' | 'unrelated'

export interface Attachment {
  url: string
  mediaType: string
  name?: string
  /** Its size, if Turnwise holds its content. */
  bytes?: number
}

export interface Message {
  id: string
  number: number
  author: string
  text: string
  attachments: Attachment[]
  at: string
}

export type OpenActionState = 'held' | 'undo_window' | 'awaiting_approval' | 'ready' | 'running'
export type ResultState = 'done' | 'failed' | 'rejected' | 'superseded' | 'cancelled' | 'interrupted' | 'suggested'

export interface ActionResult {
  actionId: string
  tool: string
  args: Json
  /** What the agent proposed, if an operator edited it. */
  proposedArgs?: Json
  state: ResultState
  output?: Json
  reason?: string
  /** Who rejected it. An operator's reason is not for participants. */
  by?: Author
}

/** What an action's card shows besides its arguments, such as the diff of an edit. */
export interface Preview {
  kind: 'diff' | 'command' | 'text'
  text: string
}

export interface Progress {
  text?: string
  /** From 0 to 1. */
  fraction?: number
}

export interface Usage {
  /** All of the prompt, cached or not. */
  inputTokens: number
  outputTokens: number
  /** How many of the input tokens came from the provider's cache. */
  cachedTokens?: number
  cost?: { amount: number; currency: string }
}

/** Something that an agent does by itself inside a step, shown as a sub-block. */
export interface Activity {
  id: string
  kind: 'plan' | 'tool'
  title: string
  state: 'running' | 'done' | 'failed'
  details?: Preview[]
}

export interface Answer {
  questionId: string
  /** The question's text, since it may have been asked long before. */
  question: string
  choice?: string
  /** The chosen option's label. */
  label?: string
  text?: string
  late: boolean
  by: string
  /** Set if the question was put to operators. Neither it nor this answer is for participants. */
  internal?: true
}

/** A wake as the step that it starts gets it. */
export interface DueWake {
  id: string
  note: string
  dueAt: string
  /** Whether it had to wait, as for a server that was down or a turn that was live. */
  late: boolean
  /** Whose turn it is. */
  for: string
  /** Who set it, if that was not the agent. */
  by?: string
  /** Set if that person asked for it. */
  reminder?: true
  /** Set if the runtime has said the reminder already, because the agent could not in time. */
  told?: true
}

/** What an operator allowed for the rest of the session: an exact call, unless it has `patterns` or `sandbox`. */
export interface Allowance {
  id: string
  tool: string
  args: Json
  description: string
  by: string
  /** The commands or files that it allows for its tool. */
  patterns?: string[]
  /** The name of each rule that had asked about the call at hand, and that the patterns therefore override. */
  despite?: string[]
  /** Set if it allows every call that is confined, whatever its tool. */
  sandbox?: true
  /** Set if patterns or the sandbox were allowed in a participant's turn. Only then do they count in one. */
  participants?: true
}

/** What a verdict cites: an action that ran, or a person's answer. Long texts are cut short. */
export type Evidence = ActionEvidence | AnswerEvidence

export interface ActionEvidence {
  actionId: string
  description: string
  state: ResultState
  /** Set if an operator edited the call: the arguments that it ran with, as JSON. */
  editedTo?: string
}

export interface AnswerEvidence {
  questionId: string
  /** The question. */
  description: string
  answer: string
  by: string
}

export interface Recommendation {
  outcome: string
  rationale: string
  turnId: string
}

export interface Verdict {
  outcome: string
  rationale: string
  by: string
  at: string
  evidence: Evidence[]
  /** How many other actions had run and answers had been given, if any. */
  uncitedCount?: number
}

/** The chat channel that carries a session. */
export interface ChannelBinding {
  name: string
  /** The channel's own address of the thread or direct conversation. */
  thread: string
  streams: boolean
  hearsEveryReply: boolean
  /** Set if it is a conversation with one person, which nobody else in the app can read. */
  direct?: true
}

/** Something lasting that the agent has learned about a person. */
export interface Fact {
  id: string
  text: string
  /** When it was last changed. */
  at: string
  /** Where it was learned. */
  sessionId: string
}
