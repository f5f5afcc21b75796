import type { Config } from '../../config/index.ts'
import type { NewSession } from '../../core/session/creation.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { PersonInput } from '../../core/vocabulary.ts'
import type { Command, Sentences, SessionEvent } from '../../extended-core.ts'
import type { Store } from '../../stores/store.ts'
import type { Clock } from '../clock.ts'
import type { MessageInput } from '../inputs.ts'
import type { Pacer } from '../limits/pacer.ts'
import type { Logger } from '../log.ts'
import type { Origin, Receipt } from '../messages/checking.ts'
import type { LogReader } from '../reading/log-reader.ts'
import type { Runtime } from '../runtime.ts'
import type { PluginHooks } from './hooks.ts'

/**
 * Something that lives beside the core, such as channels or addenda. If it needs commands, events or state of its own,
 * those are an `Extension` of the core.
 */
export interface Plugin extends PluginHooks {
  /** Called before any session is woken. If it throws, the runtime doesn't start. */
  start?(host: PluginHost): void | Promise<void>
  /** Called once the unfinished sessions are being taken up, and this process has the duties that were free. */
  started?(): void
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
  /** Tells operators of a fault that lasts, such as a revoked credential. Null says that it is over. `level` is its line's in the log. */
  setProblem(key: string, message: string | null, level?: 'error' | 'warn'): void
  plugin(name: string): Plugin | undefined
  /** Calls `duty` whenever this process becomes the one that does it, and aborts its signal when it stops being so. */
  lead(name: string, duty: (signal: AbortSignal) => unknown): void
  /** Calls the listener, in every process, after a session's commit or another process has changed records of that space. */
  onRecords(space: string, listener: () => void): () => void
}
