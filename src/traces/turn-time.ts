import type { Action } from '../core/state/actions.ts'
import type { SessionState } from '../core/state/index.ts'
import { toMs } from '../core/time.ts'
import type { Work } from '../core/work.ts'
import type { Commit } from '../runtime/plugins/hooks.ts'
import type { Attributes } from './spans.ts'

/** Where the live turn's time has gone. Whatever is not counted here was work. */
export type TurnTime = {
  waitedMs: number
  /** Set while it waits for a person. That stretch is not yet in `waitedMs`. */
  waitingSinceMs: number | null
  queuedMs: number
}

/** When a batch gathered its messages. From its close to its delivery it was in the queue. */
interface BatchTime {
  ids: string[]
  openedMs: number
  closedMs: number
}

/** The batches of these messages, which are delivered now. They were there before the commit, or came with it. */
export function batchTimesOf({ before, events }: Commit, messageIds: readonly string[], nowMs: number): BatchTime[] {
  if (messageIds.length === 0) return []
  const wanted = new Set(messageIds)
  const batches = new Map<string, BatchTime>()
  function add(id: string, batchId: string, openedMs: number, closedMs: number): void {
    if (!wanted.has(id)) return
    const batch = batches.get(batchId) ?? { ids: [], openedMs: Math.min(openedMs, nowMs), closedMs }
    batch.ids.push(id)
    batch.closedMs = Math.max(batch.openedMs, Math.min(closedMs, nowMs))
    batches.set(batchId, batch)
  }
  for (const { id: batchId, messages, openedMs, dueMs, open } of before.batches) {
    for (const { id } of messages) add(id, batchId, openedMs, open ? nowMs : dueMs)
  }
  for (const event of events) {
    if (event.type === 'message_received' && event.batchId) add(event.id, event.batchId, toMs(event.at), nowMs)
    else if (event.type === 'message_released') add(event.message.id, event.batchId, toMs(event.at), nowMs)
  }
  return [...batches.values()]
}

/** The time of a turn that begins now, with these batches. */
export function timeBefore(batches: readonly BatchTime[], nowMs: number): TurnTime {
  const totalMs = nowMs - Math.min(nowMs, ...batches.map(({ openedMs }) => openedMs))
  const gatheringMs = batches.reduce((sum, { openedMs, closedMs }) => sum + closedMs - openedMs, 0)
  const waitedMs = Math.min(gatheringMs, totalMs)
  return { waitedMs, waitingSinceMs: null, queuedMs: totalMs - waitedMs }
}

const isAtGate = ({ state }: Action): boolean => state === 'awaiting_approval' || state === 'undo_window'

/** Whether nothing of the turn runs because it is a person's move. A step that waits for a permit does not run. */
export function isWaitingForPerson({ paused, actions, batches }: SessionState, work: readonly Work[]): boolean {
  const isBlocked = (each: Work): boolean =>
    each.kind === 'step' && actions.some(({ id, state }) => state !== 'running' && each.step.permitIds.includes(id))
  return work.every(isBlocked) && (paused !== null || actions.some(isAtGate) || batches.some(({ open }) => open))
}

/** It gives the same object if nothing changes. */
export function withWaiting(time: TurnTime, isWaiting: boolean, nowMs: number): TurnTime {
  if (time.waitingSinceMs === null) return isWaiting ? { ...time, waitingSinceMs: nowMs } : time
  if (isWaiting) return time
  return { ...time, waitedMs: time.waitedMs + Math.max(0, nowMs - time.waitingSinceMs), waitingSinceMs: null }
}

export function timeAttributes(time: TurnTime, startMs: number, endMs: number): Attributes {
  const { waitedMs, queuedMs } = withWaiting(time, false, endMs)
  return {
    'turnwise.turn.waiting_ms': waitedMs,
    'turnwise.turn.queued_ms': queuedMs,
    'turnwise.turn.working_ms': Math.max(0, endMs - startMs - waitedMs - queuedMs),
  }
}
