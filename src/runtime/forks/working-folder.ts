import type { ChangedFile } from '../../core/events/forks.ts'
import type { SkippedFile } from '../../core/state/forks.ts'
import type { SessionState } from '../../core/state/index.ts'

export interface FileChange extends ChangedFile {
  /** Why it is only named. `too_many` means that the files before it used up the room: ask for it by `path`. */
  omitted?: 'binary' | 'too_large' | 'too_many'
  /** Set if it became, or ceased to be, executable or a link. */
  kind?: { before: 'file' | 'executable' | 'link'; after: 'file' | 'executable' | 'link' }
  /** The hunks of a unified diff, with no header. A link's content is where it leads. */
  diff?: string
  /** The diff is only the start of a longer one. */
  isCut?: true
}

export interface Changes {
  /** The first 1,000, by path. */
  files: FileChange[]
  total: number
}

export interface RestorePreview extends Changes {
  /** The first 1,000 that a restore would leave as they are, each with the reason. */
  skipped: SkippedFile[]
  skippedTotal: number
  /** Names the state of the folder that this preview is of. */
  token: string
}

/** The checkpoints of the folder that the agent works in, as the runtime needs them. */
export interface WorkingFolder {
  /** Called before anything of a turn that may write. It never throws: work goes on without a checkpoint. */
  beforeWriting(state: SessionState, turnId: string, signal: AbortSignal): Promise<void>
  changes(fromId: string, toId: string, options: { path?: string }): Promise<Changes>
  preview(id: string, options: { path?: string; diffs?: boolean }): Promise<RestorePreview>
  /** `beforeWriting` gets the checkpoint that undoes it, once nothing can refuse it any more. */
  restore(
    id: string,
    options: { sessionId: string; token?: string; beforeWriting(undoId: string, total: number): Promise<unknown> },
  ): Promise<Pick<RestorePreview, 'skipped' | 'skippedTotal'>>
  /** Keeps the original's checkpoints for a fork too. */
  inherit(forkId: string, original: SessionState): Promise<void>
}
