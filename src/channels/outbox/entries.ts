import type { NoticeKind } from '../../core/events/session.ts'
import { present } from '../../core/invariants.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { CardSubject } from '../cards/subjects.ts'
import type { SentCard } from '../channel.ts'
import { keyOf } from '../records.ts'

export const OUTBOX = 'outbox'

/** These say only that the agent is at work. They alert nobody, and a typing sign takes their place. */
export const AT_WORK_NOTICES: readonly NoticeKind[] = ['processing', 'running']

interface Thread {
  channel: string
  to: string
}

/** What is owed. Its words stay in the log until it is sent, so that they are never stale, and fit whoever reads them then. */
export type OutboxTask =
  /** A notice, or one message's receipt. An older entry without a session has a `text` that only operators may read. */
  | (Thread & { kind: 'say'; text?: string })
  /** The answer to a message or a press, such as why it was not taken, in words for the thread's reader. */
  | (Thread & { kind: 'refusal'; text: string })
  | (Thread & { kind: 'receipt'; notice?: string })
  /** A step has ended: its text, or the mark on its draft. */
  | (Thread & { kind: 'reply'; stepId: string })
  /** A step is live, and its text so far is to be shown. `replyKey` is the key of the entry that will end it. */
  | (Thread & { kind: 'draft'; stepId: string; replyKey: string })
  /** A turn is at work: the typing sign, and the card with the Stop button. */
  | (Thread & { kind: 'work'; turnId: string })
  /** A receipt as a reaction to that message. */
  | (Thread & { kind: 'reaction'; messageId: string })
  | (Thread & { kind: 'addenda' })
  /** What a person wrote elsewhere. */
  | (Thread & { kind: 'message' })
  /** A card in the session's own thread. */
  | (Thread & { kind: 'card'; subject: CardSubject })
  /** A card for a person who is away, through the first channel that works. */
  | { kind: 'escalate'; subject: CardSubject }
  /** The cards about `id` show something that has changed. */
  | { kind: 'redraw'; id: string }
  /** A card of a session that has been deleted. */
  | { kind: 'remove'; channel: string; card: SentCard }

export type ThreadTask = Extract<OutboxTask, Thread>

export interface OutboxEntry {
  key: string
  task: OutboxTask
  sessionId?: string
  /** The event that it comes from, and that event's time. */
  seq: number
  atMs: number
  /** Its place among the entries of that event. */
  rank: number
  /** Set if nobody asked for it: the time zone whose active hours it waits for. */
  activeIn?: string
  notBeforeMs?: number
  /** How long the wait until then was meant to be. */
  waitMs?: number
  /** Failures in a row. */
  failures?: number
  /** How many parts of a long text have been confirmed. */
  partsSent?: number
  /** How many channels an escalation has given up on. */
  fallbacks?: number
}

/** Only the answer to an event and the removal of a card can be without a session. */
export const sessionIdOf = ({ sessionId, task }: OutboxEntry): string =>
  present(sessionId, `the session of an outbox entry of the kind "${task.kind}"`)

/** Entries that stay for as long as something lasts. They give way to their thread's other entries, and never hold one up. */
export const isOngoing = ({ task }: OutboxEntry): boolean => task.kind === 'draft' || task.kind === 'work'

export const threadLaneOf = ({ key, task }: OutboxEntry): string => ('to' in task ? `${task.channel} ${task.to}` : key)

/** The entries of one lane go out one at a time and in order. */
export function laneOf(entry: OutboxEntry): string {
  const { kind } = entry.task
  if (kind === 'draft') return entry.key
  return kind === 'work' || kind === 'reaction' ? `${kind}\n${threadLaneOf(entry)}` : threadLaneOf(entry)
}

/** A draft and its reply are the same posts, so they share what is known of them. */
export const sendsKeyOf = ({ key, task }: OutboxEntry): string => (task.kind === 'draft' ? task.replyKey : key)

export const draftKey = (replyKey: string): string => keyOf(replyKey, 'draft')

/** The ids whose cards the entry touches. Two entries that share one never run at once. */
export function subjectsOf({ task }: OutboxEntry): string[] {
  if (task.kind === 'redraw') return [task.id]
  return 'subject' in task ? task.subject.ids : []
}

/** A session's own order holds even if the clock is set back. */
export const inOrder = (a: OutboxEntry, b: OutboxEntry): number =>
  (a.sessionId === b.sessionId ? a.seq - b.seq : 0) || a.atMs - b.atMs || a.rank - b.rank

/** A restored log uses numbers again whose posts may have gone out, and a service would take the new ones for repeats. */
export const entryKey = (
  { id, salt }: SessionState,
  restoredMs: number | undefined,
  ...parts: (string | number)[]
): string => keyOf(id, salt, ...parts, ...(restoredMs === undefined ? [] : [restoredMs]))

export const stepKey = (state: SessionState, stepId: string, restoredMs: number | undefined): string =>
  entryKey(state, restoredMs, stepId)

/** The idempotency key of one post of an entry. */
export const partKey = (key: string, channel: string, part: number): string => keyOf(key, channel, part)

/** A sentence that answers one incoming event, and belongs to no session. */
export const refusalEntry = (
  channel: string,
  { id, to }: { id: string; to: string },
  text: string,
  atMs: number,
): OutboxEntry => ({
  key: keyOf(channel, id),
  task: { kind: 'refusal', channel, to, text },
  seq: 0,
  atMs,
  rank: 0,
})
