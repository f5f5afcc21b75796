import type { DecisionWith, Use } from '../../core/decision.ts'
import type { Incoming } from '../../core/messages/incoming.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { FinishedReply } from '../../core/turns/finishing.ts'
import type { Person } from '../../core/vocabulary.ts'
import type { Work } from '../../core/work.ts'
import type { Command, EventBodies, SessionEvent } from '../../extended-core.ts'
import type { RecordChange, Store } from '../../stores/store.ts'
import type { WorkingFolder } from '../forks/working-folder.ts'

/** What a running runtime asks of a plugin, and tells it. */
export interface PluginHooks {
  name: string
  /**
   * Whether the session must start nothing and run no timer for now, as while a channel reads its backlog. It still takes
   * commands. Once the plugin no longer says so, it dispatches a command to that session, such as `tick`.
   */
  holdsBack?(state: SessionState): boolean
  /** The sessions for which it has something left to do, such as a post. After a restore they are paused. It is called before `start`. */
  owing?(store: Store): Promise<string[]>
  /**
   * Called before this process takes in a session's log up to `seq`: when the session comes into memory, and after
   * another process has committed to it. Here a plugin reads the records that `recordsFor` will need.
   */
  loading?(sessionId: string, seq: number): Promise<void>
  /** Called when a resting session has left memory. */
  unloaded?(sessionId: string): void
  /** Called in the sender's async context, before a message is accepted or refused. */
  receiving?(sessionId: string, messageId: string): void
  /** Calls `start` at once, in the async context that this work is to run in. */
  aroundWork?(state: SessionState, work: Work, start: () => void): void
  /** Records that are to be committed together with these events, such as outbox entries. The commit may yet fail, so it must have no effect. */
  recordsFor?(commit: Commit): RecordChange[]
  /** Called after each commit, with the records that this plugin put in it. */
  committed?(commit: Commit, records: readonly RecordChange[]): void
  finisher?: Finisher
  /** Its own use for a message, which then doesn't reach the agent. It must be pure. */
  useOf?(decision: DecisionWith<EventBodies>, message: Incoming): Use | undefined
  /**
   * If it obeys this message outside the log, gives the work that does so, with the session as it is by then. Its
   * `useOf` then finds the reply in the message.
   */
  takerOf?(
    state: SessionState,
    text: string,
  ): ((state: SessionState, by: Person) => Promise<TakenMessage | undefined>) | undefined
  workingFolder?: WorkingFolder
  /** Called before a session is erased from the store, while its records can still be read. It must not await that session. */
  erasing?(sessionId: string): void | Promise<void>
  close?(): void | Promise<void>
}

/** Adds to the agent's finished replies. The turn stays live until it answers, fails or runs out of time. */
export interface Finisher {
  /** Whether it wants this session's replies. It must be pure. */
  isOn(state: SessionState): boolean
  /** The last resort against one that hangs. */
  timeLimitMs: number
  /** Undefined leaves the reply as it is. */
  finish(state: SessionState, reply: FinishedReply, signal: AbortSignal): Promise<Finishing | undefined>
}

export interface Finishing {
  /** A command of the plugin's extension, which must end the turn. */
  command: Command
  /** Committed together with it. */
  records?: RecordChange[]
}

export interface TakenMessage {
  reply: string
  /** Committed together with the message. */
  records: RecordChange[]
}

export interface Commit {
  events: readonly SessionEvent[]
  before: SessionState
  /** The state after them. */
  state: SessionState
}
