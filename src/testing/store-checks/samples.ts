import type { SessionEvent } from '../../extended-core.ts'
import type { Append } from '../../stores/store.ts'
import type { SessionSummary } from '../../view/types.ts'

export const AT = '2030-01-01T09:00:00.000Z'
export const LEASE_MS = 600_000

export const message = (seq: number, id = `m${seq}`, text = `text ${seq}`): SessionEvent => ({
  seq,
  at: AT,
  type: 'message_received',
  id,
  number: seq,
  author: 'ann',
  role: 'operator',
  text,
})

export function append(
  sessionId: string,
  events: SessionEvent[],
  summary: Partial<SessionSummary> = {},
  rest: Partial<Append> = {},
): Append {
  const blank = {
    status: 'idle',
    needsYou: false,
    need: null,
    mode: 'normal',
    title: null,
    goal: null,
    opening: null,
    channel: null,
    owner: null,
    assignee: null,
    metadata: {},
  } as const
  return {
    sessionId,
    events,
    summary: { id: sessionId, ...blank, createdAt: AT, updatedAt: AT, ...summary },
    wakeMs: null,
    ...rest,
  }
}
