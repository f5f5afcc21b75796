import type { Commit } from '../../runtime/plugins/hooks.ts'
import type { RecordChange, Store } from '../../stores/store.ts'
import type { ChannelsEnv } from '../env.ts'
import { OUTBOX, type OutboxEntry } from '../outbox/entries.ts'
import { CARDS, CONVERSATIONS, type Conversation, type Placements, recordsIn, threadKey } from '../records.ts'

// What a backup owed may have been sent since, and nobody has yet checked that. So nothing goes out for a session that
// is paused for a restore, not even the news of that pause.

const RESTORE_PAUSES = 'restore-pauses'

type RestorePause = { sessionId: string; thread: string | null }

/** Committed with the pause and its end, so that it holds on every server. */
export function restoreRecords({ events, state }: Commit): RecordChange[] {
  if (!events.some(({ type }) => type === 'session_paused' || type === 'session_resumed')) return []
  const { id: sessionId, channel, paused } = state
  const pause: RestorePause = { sessionId, thread: channel && threadKey(channel.name, channel.thread) }
  return [{ space: RESTORE_PAUSES, key: sessionId, sessionId, value: paused?.reason === 'restore' ? pause : null }]
}

/** The sessions that have a post to send, or a card to which a reply may be read again. */
export async function owingSessions(store: Store): Promise<string[]> {
  const conversations = recordsIn<Conversation>(store, CONVERSATIONS)
  const ids = (await recordsIn<Placements>(store, CARDS).all()).map(({ sessionId }) => sessionId)
  for (const { sessionId, task } of await recordsIn<OutboxEntry>(store, OUTBOX).all()) {
    if (sessionId !== undefined) ids.push(sessionId)
    else if ('to' in task)
      ids.push(...((await conversations.get(threadKey(task.channel, task.to)))?.sessionIds.slice(-1) ?? []))
  }
  return ids
}

/** The entries that no restore keeps back. One without a session waits for its thread's, or if it is the backup's, for all. */
export async function sendable({ host, restoredMs }: ChannelsEnv, entries: OutboxEntry[]): Promise<OutboxEntry[]> {
  if (restoredMs === undefined) return entries
  const pauses = await recordsIn<RestorePause>(host.store, RESTORE_PAUSES).all()
  const sessionIds = new Set(pauses.map(({ sessionId }) => sessionId))
  const threads = new Set(pauses.map(({ thread }) => thread))
  return entries.filter(({ sessionId, task, atMs }) => {
    if (sessionId !== undefined) return !sessionIds.has(sessionId)
    if ('to' in task && threads.has(threadKey(task.channel, task.to))) return false
    return pauses.length === 0 || atMs > restoredMs
  })
}

/** Whether the agent may have acted on a message already, in the time that the restored store has lost. */
export const predatesRestore = ({ restoredMs }: ChannelsEnv, sentMs: number | undefined): boolean =>
  restoredMs !== undefined && sentMs !== undefined && sentMs < restoredMs
