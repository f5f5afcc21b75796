import type { Config } from '../../config/index.ts'
import type { Appendix } from '../../core/addenda.ts'
import type { Command } from '../../core/decide.ts'
import type { SessionEvent } from '../../core/events/index.ts'
import type { Sentences } from '../../core/language/sentences.ts'
import type { NewSession } from '../../core/session/lifecycle.ts'
import type { SessionState } from '../../core/state.ts'
import type { ChannelBinding, Person, PersonInput } from '../../core/vocabulary.ts'
import type { Work } from '../../core/work.ts'
import type { RecordChange, Store } from '../../stores/store.ts'
import type { Clock } from '../clock.ts'
import type { WorkingFolder } from '../forks/working-folder.ts'
import type { MessageInput } from '../inputs.ts'
import type { Pacer } from '../limits/pacer.ts'
import type { Logger } from '../log.ts'
import type { Receipt } from '../messages/sending.ts'
import type { LogReader } from '../reading/log-reader.ts'
import type { Runtime } from '../runtime.ts'

/** Something that lives beside the core, such as channels or addenda. Only `start` may throw. */
export interface Plugin {
  name: string
  /** Called before any session is woken. If it throws, the runtime doesn't start. */
  start?(host: PluginHost): void | Promise<void>
  /** Called once the unfinished sessions are being taken up, and this process has the duties that were free. */
  started?(): void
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
  /** Called when a reply is finished. The turn stays live until it answers, fails or runs out of time. */
  addenda?(state: SessionState, signal: AbortSignal): Promise<Written | undefined>
  /** If it obeys this message as a note command itself, gives the work that does so, with the session as it is by then. */
  noteTaker?(
    state: SessionState,
    text: string,
  ): ((state: SessionState, by: Person) => Promise<TakenMessage | undefined>) | undefined
  workingFolder?: WorkingFolder
  /** Called before a session is erased from the store, while its records can still be read. It must not await that session. */
  erasing?(sessionId: string): void | Promise<void>
  close?(): void | Promise<void>
}

/** A reply's addenda, and the records that are committed with them. */
export type Written = Appendix & { records?: RecordChange[] }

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

export interface PluginHost {
  runtime: Runtime
  config: Config
  sentences: Sentences
  store: Store
  /** Reads a log of any size in pieces. */
  logs: LogReader
  pacer: Pacer
  clock: Clock
  log: Logger
  /** The committed state; undefined if there is no such session. */
  state(sessionId: string): Promise<SessionState | undefined>
  /** Resolves to the command's events, once they are committed. */
  dispatch(sessionId: string, command: Command): Promise<SessionEvent[]>
  /** Like `runtime.send`, for a message that came by a channel. A new session is bound to that channel. */
  receive(sessionId: string, message: MessageInput, by: PersonInput, origin: Origin): Promise<Receipt>
  /** The fields of a `create` command, or of an `ifNew`. */
  newSession(fields: Partial<NewSession>): NewSession
  /** Tells operators of a fault that lasts, such as a revoked credential. Null says that it is over. */
  setProblem(key: string, message: string | null): void
  plugin(name: string): Plugin | undefined
  /** Calls `duty` whenever this process becomes the one that does it, and aborts its signal when it stops being so. */
  lead(name: string, duty: (signal: AbortSignal) => unknown): void
  /** Calls the listener, in every process, after a session's commit or another process has changed records of that space. */
  onRecords(space: string, listener: () => void): () => void
}

export interface Origin {
  channel?: ChannelBinding
  predecessorId?: string
  /** When the message was written, if it was heard only later. */
  sentMs?: number
  /** Whether it was written before the store was restored from a backup. It then pauses its session. */
  predatesRestore?: boolean
}
