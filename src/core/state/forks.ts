/** The other session of a fork, and the turn before which the two part. */
export interface ForkLink {
  sessionId: string
  beforeTurn: number
}

/** A file that a restore leaves as it is. */
export interface SkippedFile {
  path: string
  /**
   * - `in_the_way`: something that no checkpoint holds stands in its place, or in that of a folder above it.
   * - `not_held`: it was ignored or too large at the time, so the checkpoint does not know what it was.
   * - `changed`: somebody changed it during the restore.
   * - `failed`: the system refused, and `cause` says why.
   */
  reason: 'in_the_way' | 'not_held' | 'changed' | 'failed'
  cause?: string
}

/** The latest time that a session put the working folder back. Restoring `undoId` takes that back. */
export interface FilesRestore {
  undoId: string
  total: number
  /** Set if it took an earlier restore back. */
  isUndo?: true
  /** The first of the files that it left as they were. */
  skipped?: SkippedFile[]
}

export interface ForkState {
  /** Set while its log is being copied, when it must neither be seen nor acted on. */
  isCopying: boolean
  from: ForkLink | null
  opened: ForkLink[]
  /** What the agent is told at the start of its next turn. */
  remark: string | null
  /** The checkpoint before the latest turn that could write. It is open until that turn's changes are logged. */
  checkpoint: { turnId: string; id: string | null; isOpen: boolean } | null
  restore: FilesRestore | null
  /** The checkpoint that an undo was writing when it was cut off. It has the person's own edits, so the next undo goes on. */
  unfinishedUndoId?: string
}

export const NO_FORKS: ForkState = {
  isCopying: false,
  from: null,
  opened: [],
  remark: null,
  checkpoint: null,
  restore: null,
}
