import type { SessionState } from '../../core/state/index.ts'
import type { Command, SessionEvent } from '../../extended-core.ts'
import type { Environment } from '../environment.ts'
import type { Arrivals } from '../messages/arrivals.ts'
import type { Submission } from '../sessions/submission.ts'

/** A session as its workers know it: they read its state, and all that they do comes back as commands. */
export interface WorkerSession {
  readonly id: string
  readonly env: Environment
  readonly arrivals: Pick<Arrivals, 'screenings'>
  /** What the store holds. */
  readonly committed: SessionState
  /** What the store will hold once the pending commits are through. */
  readonly head: SessionState
  /** Decides a command now, and resolves to its events once they are committed. */
  dispatch(command: Command, more?: Pick<Submission, 'survives' | 'contents' | 'records'>): Promise<SessionEvent[]>
  /** Like `dispatch`, for what a step, tool or judge has to say: it waits out a failing store. */
  report(command: Command): Promise<SessionEvent[]>
  /** A report that nobody waits for. */
  tell(command: Command, records?: Submission['records']): void
  /** A report from work that was aborted, which may come after the session has left memory or been deleted. */
  tellLate(command: Command): void
  /** Commits what has been streamed and decided so far. Where there is nothing, there is nothing to wait for. */
  commitPending(): Promise<unknown> | undefined
  /** Takes up a session that nobody was acting for, or whose work was lost. */
  recover(): void
}
