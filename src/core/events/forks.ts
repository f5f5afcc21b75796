import { type FilesRestore, type ForkLink, type ForkState, NO_FORKS, type SkippedFile } from '../state/forks.ts'
import type { SessionState } from '../state/index.ts'
import { NO_SPENDING } from '../state/spending.ts'
import { NO_WAKES } from '../state/wakes.ts'
import type { ResultState } from '../vocabulary.ts'
import type { Folds, Patch } from './fold.ts'
import { dropOpeners } from './opening.ts'

const FORKS_KEPT = 100

/** A call that ran on a way which the conversation has left. */
export interface Effect {
  description: string
  /** Whether that is the wording for operators, which may quote what participants must not learn. */
  isInternal: boolean
  isGated: boolean
  state: ResultState | 'running'
}

/** What happened past the point of a fork. */
export interface LeftBehind {
  /** The most important of `total`. */
  effects: Effect[]
  total: number
  /** The working folder before any of it wrote there. Unset if nothing did, and null if that got no checkpoint. */
  checkpointId?: string | null
}

export interface ChangedFile {
  path: string
  status: 'added' | 'modified' | 'deleted'
  addedLines: number
  removedLines: number
}

/** What differs in the working folder between the checkpoints before and after a turn. */
export interface TurnFiles {
  fromId: string
  toId: string
  /** The first of them, by path. */
  files: ChangedFile[]
  total: number
}

export interface ForkEvents {
  /** All before it is a copy of another session's log. What was on its way to the agent there is dropped. */
  session_forked: { salt: string; from: ForkLink; by: string; remark: string; leftBehind: LeftBehind }
  fork_opened: { fork: ForkLink; by: string; remark?: string }
  /** `id` is null if none could be taken, and the turn writes without. */
  checkpoint_taken: { turnId: string; id: string | null }
  files_changed: TurnFiles & { turnId: string }
  /** It is logged before any file changes. `targetId` is the checkpoint that is being restored. */
  files_restored: FilesRestore & { targetId: string; by: string; remark: string }
  /** The restore is over, and has left these as they were. */
  files_skipped: { skipped: SkippedFile[] }
}

const change = ({ forks }: SessionState, fields: Partial<ForkState>): Patch => ({ forks: { ...forks, ...fields } })

const withRemark = ({ forks }: SessionState, remark: string | undefined): string | null =>
  [forks.remark, remark].filter(Boolean).join('\n') || null

export const withFork = (opened: readonly ForkLink[], fork: ForkLink): ForkLink[] =>
  [...opened, fork].slice(-FORKS_KEPT)

export const withSkipped = (restore: FilesRestore | null, skipped: SkippedFile[]): FilesRestore | null =>
  restore && skipped.length > 0 ? { ...restore, skipped } : restore

export const forkFolds: Folds<ForkEvents> = {
  session_forked: (state, event) => ({
    // The copy of a fork has that fork's own event too, which ends nothing here.
    forks: { ...NO_FORKS, from: event.from, remark: event.remark, isCopying: event.salt !== state.salt },
    batches: [],
    answers: [],
    allowances: [],
    wakes: NO_WAKES,
    stops: [],
    // An outside agent's own session has gone on past this point.
    memo: null,
    spending: NO_SPENDING,
    ...dropOpeners(
      state,
      state.batches.flatMap(({ messages }) => messages.map(({ id }) => id)),
    ),
    begun: state.counts.turns > 0,
  }),
  fork_opened: (state, { fork, remark }) =>
    change(state, { opened: withFork(state.forks.opened, fork), remark: withRemark(state, remark) }),
  checkpoint_taken: (state, { turnId, id }) => change(state, { checkpoint: { turnId, id, isOpen: id !== null } }),
  files_changed(state, { turnId, fromId }) {
    return change(state, { checkpoint: { turnId, id: fromId, isOpen: false } })
  },
  files_restored: (state, { undoId, targetId, total, isUndo, remark }) =>
    change(state, {
      restore: { undoId, total, isUndo },
      unfinishedUndoId: isUndo && targetId,
      remark: withRemark(state, remark),
    }),
  files_skipped: (state, { skipped }) =>
    change(state, { restore: withSkipped(state.forks.restore, skipped), unfinishedUndoId: undefined }),
}
