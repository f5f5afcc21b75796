import { extendUndoWindows } from '../actions/undo-window.ts'
import { type Decision, type Handlers, maySteer } from '../decision.ts'
import { isAside } from '../events/messages.ts'
import type { SessionState } from '../state/index.ts'
import type { Batch } from '../state/messages.ts'
import { toIso } from '../time.ts'
import type { Author, Message, Person, Strategy } from '../vocabulary.ts'
import type { Pace } from './incoming.ts'

export interface BatchingCommands {
  typing: { by: Person; author?: string; active: boolean }
}

export const batchingHandlers: Handlers<BatchingCommands> = {
  typing(decision, { by, active }) {
    const { nowMs, settings } = decision
    const untilMs = active ? nowMs + settings.batch.typingLapseMs : nowMs
    const batch = openBatchOf(decision.state, by.name)
    if (batch) {
      const dueMs = Math.min(Math.max(batch.quietMs, untilMs), batch.openedMs + settings.batch.maxWaitMs)
      if (dueMs !== batch.dueMs) decision.emit('batch_extended', { batchId: batch.id, dueAt: toIso(dueMs) })
    }
    if (maySteer(decision.state, by)) extendUndoWindows(decision, { name: by.name, untilMs })
  },
}

export const openBatchOf = ({ batches }: SessionState, author: string): Batch | undefined =>
  batches.find((batch) => batch.open && batch.author === author)

export const authorOf = ({ author, role }: Batch): Author => ({ name: author, role })

export function messagesOf(batches: readonly Batch[]): readonly Message[] {
  // One batch is the usual case, and `flatMap` is slow enough to show in a profile.
  return batches.length === 1 && batches[0] ? batches[0].messages : batches.flatMap(({ messages }) => messages)
}

export const messageIdsOf = (batches: readonly Batch[]): string[] => messagesOf(batches).map(({ id }) => id)

export const newBatchId = ({ counts }: SessionState): string => `b${counts.batches + 1}`

/** The batch that an author's next message belongs in, and when that batch then closes. */
export function placeInBatch(decision: Decision, author: string, pace: Pace): { batchId: string; dueAt: string } {
  const { nowMs, settings } = decision
  let batch = openBatchOf(decision.state, author)
  if (batch && decision.state.turn && batch.unscreened.length === 0 && conflicts(batch.whileBusy, pace.whileBusy)) {
    decision.emit('batch_closed', { batchId: batch.id })
    batch = undefined
  }
  const windowMs = pace.reportsTyping ? settings.batch.typingWindowMs : (pace.windowMs ?? settings.batch.windowMs)
  const latestMs = (batch?.openedMs ?? nowMs) + settings.batch.maxWaitMs
  const dueMs = pace.now ? nowMs : Math.min(nowMs + windowMs, latestMs)
  return { batchId: batch?.id ?? newBatchId(decision.state), dueAt: toIso(dueMs) }
}

/** "Ask on the side" and a correction cannot share one fate, so they don't share a batch. */
function conflicts(earlier: Strategy | null, later: Strategy | undefined): boolean {
  if (isAside(earlier) !== isAside(later)) return true
  return earlier !== null && later !== undefined && earlier !== later
}

/** A batch stays open past its time while the stop judge is still reading one of its messages, or one is being edited. */
export const isTimed = (batch: Batch): boolean => batch.open && batch.unscreened.length + batch.editing.length === 0

/** Whether its author is still writing or changing it, so that it cannot be delivered. */
export const isUnfinished = ({ open, editing }: Batch): boolean => open || editing.length > 0

/** The batches that can be delivered. None overtakes one of its author's that is being edited. */
export function finishedOf(batches: readonly Batch[]): Batch[] {
  const editors = new Set<string>()
  return batches.filter((batch) => {
    if (batch.editing.length > 0) editors.add(batch.author)
    return !batch.open && !editors.has(batch.author)
  })
}

export function closeDueBatches(decision: Decision): void {
  const due = decision.state.batches.filter((batch) => isTimed(batch) && batch.dueMs <= decision.nowMs)
  for (const { id } of due) decision.emit('batch_closed', { batchId: id })
}
