import type { Decision } from '../decision.ts'
import type { Batch, Editing } from '../state/messages.ts'
import { toIso } from '../time.ts'

// A message that somebody is editing is not delivered. The hold lapses, so that a closed tab stalls nothing.

/** Takes the hold, or renews it. */
export function holdForEditing(decision: Decision, batch: Batch, messageId: string): void {
  const { nowMs, settings } = decision
  const { editLapseMs, longestEditMs } = settings.batch
  const latestMs = (editingOf(batch, messageId)?.sinceMs ?? nowMs) + longestEditMs
  decision.emit('editing_held', { id: messageId, lapsesAt: toIso(Math.min(nowMs + editLapseMs, latestMs)) })
}

const editingOf = ({ editing }: Batch, messageId: string): Editing | undefined =>
  editing.find(({ id }) => id === messageId)

/** An open batch then waits a moment more, since its author is likely to go on. */
export function endEditing(decision: Decision, messageId: string): void {
  const batch = decision.state.batches.find((each) => editingOf(each, messageId))
  if (!batch) return
  decision.emit('editing_ended', { id: messageId })
  const dueMs = decision.nowMs + decision.settings.batch.typingWindowMs
  if (batch.open && batch.dueMs < dueMs) decision.emit('batch_extended', { batchId: batch.id, dueAt: toIso(dueMs) })
}

export function endLapsedEditing(decision: Decision): void {
  for (const { editing } of decision.state.batches) {
    for (const { id, untilMs } of editing) if (untilMs <= decision.nowMs) decision.emit('editing_ended', { id })
  }
}
