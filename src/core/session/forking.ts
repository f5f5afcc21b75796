import type { Handlers } from '../decision.ts'
import type { ForkEvents, LeftBehind } from '../events/forks.ts'
import type { SessionEvents } from '../events/session.ts'
import type { FilesRestore, ForkLink } from '../state/forks.ts'
import { withdrawQuestions } from '../turns/questions.ts'
import type { Person } from '../vocabulary.ts'
import { openWakes } from '../wakes/wakes.ts'

const WENT_BACK = 'A person went back to this point, and the conversation goes on from here in another way.'
const INTERNAL = ' (internal)'
const WAKES_DROPPED = 'The wakes and reminders that were set earlier will not come in this conversation.'
const FILES_RESTORED = 'The files of the working folder were put back as they were at this point of the conversation.'
const RESTORE_UNDONE = 'The last restore of the working folder was undone, so read a file again before you rely on it.'
const RESTORED_BY_FORK =
  'The files of the working folder were put back to an earlier state, for another conversation. Read a file again before you rely on it.'

export interface ForkCommands {
  /** Ends the copy of a log, and gives it the settings that the original has now. */
  finish_fork: {
    by: Person
    from: ForkLink
    leftBehind: LeftBehind
    earlierChanges: ForkEvents['files_changed'][]
    settings: Omit<SessionEvents['session_updated'], 'by'>
  }
  link_fork: { by: Person; fork: ForkLink; hasRestoredFiles: boolean }
  checkpoint_taken: ForkEvents['checkpoint_taken']
  files_changed: ForkEvents['files_changed']
  files_restored: FilesRestore & { targetId: string; by: Person }
  files_skipped: ForkEvents['files_skipped']
}

export const forkHandlers: Handlers<ForkCommands> = {
  finish_fork(decision, { by, from, leftBehind, earlierChanges, settings }) {
    for (const changes of earlierChanges) forkHandlers.files_changed(decision, changes)
    const remark = [...linesOn(leftBehind), ...(openWakes(decision.state).length > 0 ? [WAKES_DROPPED] : [])].join('\n')
    decision.emit('session_forked', { salt: decision.state.salt, from, by: by.name, remark, leftBehind })
    withdrawQuestions(decision)
    const dropped = Object.keys(decision.state.metadata).map((key) => [key, null])
    const metadata = { ...Object.fromEntries(dropped), ...settings.metadata }
    decision.emit('session_updated', { by: by.name, ...settings, metadata })
  },

  link_fork(decision, { by, fork, hasRestoredFiles }) {
    decision.emit('fork_opened', { fork, by: by.name, remark: hasRestoredFiles ? RESTORED_BY_FORK : undefined })
  },

  checkpoint_taken(decision, { turnId, id }) {
    decision.emit('checkpoint_taken', { turnId, id })
  },

  files_changed(decision, { turnId, fromId, toId, files, total }) {
    const { checkpoint } = decision.state.forks
    if (checkpoint?.isOpen && checkpoint.turnId === turnId)
      decision.emit('files_changed', { turnId, fromId, toId, files, total })
  },

  files_restored(decision, { by, undoId, targetId, total, isUndo }) {
    const remark = isUndo ? RESTORE_UNDONE : FILES_RESTORED
    decision.emit('files_restored', { undoId, targetId, total, isUndo, by: by.name, remark })
  },

  files_skipped(decision, { skipped }) {
    decision.emit('files_skipped', { skipped })
  },
}

function linesOn({ effects, total }: LeftBehind): string[] {
  if (total === 0) return [WENT_BACK]
  const lines = effects.map(
    ({ description, state, isInternal }) =>
      `${state === 'done' || state === 'failed' ? state : 'may have taken effect'}: ${JSON.stringify(description)}${isInternal ? INTERNAL : ''}`,
  )
  const more = total > effects.length ? [`And ${total - effects.length} more.`] : []
  return [`${WENT_BACK} These actions had run after it, and going back does not undo them:`, ...lines, ...more]
}

/** A participant may be let into a fork after its remark was written. */
export const remarkForParticipants = (remark: string): string =>
  remark
    .split('\n')
    .map((line) => (line.endsWith(INTERNAL) ? `${line.slice(0, line.indexOf(':'))}: "use a tool"` : line))
    .join('\n')
