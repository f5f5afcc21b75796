import { type ForkEvents, withFork, withSkipped } from '../../core/events/forks.ts'
import { ignore, type Reducers } from '../draft.ts'
import { isUndelivered, withOpening } from './messages.ts'

export const forkReducers: Reducers<ForkEvents> = {
  session_forked(draft, { from }) {
    withOpening(draft, () => draft.messages.takeOut(isUndelivered))
    draft.waitingFrom = 0
    draft.batches.replace([])
    draft.set({
      forkedFrom: from.sessionId === '' ? null : from,
      forks: [],
      filesRestore: null,
      allowances: [],
      wakes: [],
    })
  },
  fork_opened: (draft, { fork }) => draft.set({ forks: withFork(draft.header.forks, fork) }),
  checkpoint_taken: ignore,
  files_changed: (draft, { turnId, fromId, toId, files, total }) =>
    draft.turns.change(turnId, () => ({ changed: total > 0 ? { fromId, toId, files, total } : undefined })),
  files_restored: (draft, { undoId, total, isUndo }) => draft.set({ filesRestore: { undoId, total, isUndo } }),
  files_skipped: (draft, { skipped }) => draft.set({ filesRestore: withSkipped(draft.header.filesRestore, skipped) }),
}
