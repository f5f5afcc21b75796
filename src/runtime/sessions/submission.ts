import type { Command, SessionEvent } from '../../extended-core.ts'
import type { Content, RecordChange } from '../../stores/store.ts'

/** A command on its way to a commit. */
export interface Submission {
  command: Command
  /** Whether it is tried again after a failed commit. A person's command is not: they are told instead. */
  persistent: boolean
  /** Whether it may be decided again after these events of another process. Default: yes. */
  survives?(events: readonly SessionEvent[]): boolean
  /** What its attachments refer to, which is committed with its events. */
  contents?: readonly Content[]
  /** What is committed together with its events, if it has any. */
  records?(events: readonly SessionEvent[]): readonly RecordChange[]
  resolve(events: SessionEvent[]): void
  reject(error: unknown): void
}
