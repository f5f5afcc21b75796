import type { Decision } from '../decision.ts'
import type { Incoming } from '../messages/incoming.ts'
import type { SessionState } from '../state/index.ts'
import { toIso } from '../time.ts'

// A stop is small and a picture is not, so a stop can overtake what was sent before it. That is held when it arrives.

/** What a stop knows of the messages that it may have overtaken. */
export interface Overtaking {
  /** When it was given, if it was heard only later. */
  sentMs?: number
  /** Messages that its sender still had on their way. */
  unsentIds?: string[]
}

/** With `author`, the stop reaches only that person's messages. */
export function markStop(
  decision: Decision,
  { sentMs = decision.nowMs, unsentIds }: Overtaking,
  author?: string,
): void {
  const sentAt = toIso(sentMs > 0 ? Math.min(sentMs, decision.nowMs) : decision.nowMs)
  decision.emit('stop_marked', { sentAt, author, unsentIds: unsentIds?.length ? unsentIds : undefined })
}

/** A `sentMs` of 0 says only that the time is not known. */
export function wasOvertaken(
  { stops }: SessionState,
  { id, by, sentMs = 0 }: Pick<Incoming, 'id' | 'by' | 'sentMs'>,
): boolean {
  return stops.some(
    (stop) =>
      (stop.author ?? by.name) === by.name && (stop.unsentIds.includes(id) || (sentMs > 0 && sentMs < stop.sentMs)),
  )
}
