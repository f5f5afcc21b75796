import { toMs } from '../../core/time.ts'
import type { EventType } from '../../extended-core.ts'
import type { Commit } from '../../runtime/plugins/hooks.ts'
import type { RecordChange } from '../../stores/store.ts'
import { isClosed } from '../extension/index.ts'
import { TAKE_OVER_SEQS, TAKEN_THREADS } from '../records.ts'

const FLOOR_EVENTS: readonly EventType[] = ['taken_over', 'given_back', 'verdict', 'verdict_cancelled', 'session_ended']

/** What channels keep of take-overs. It is committed with them, so it holds from their commit on and on every server. */
export function takeOverRecords({ events, state }: Commit): RecordChange[] {
  const { id: sessionId, channel, takenOver } = state
  const last = events.findLast(({ type }) => type === 'taken_over')
  const records: RecordChange[] = last ? [{ space: TAKE_OVER_SEQS, key: sessionId, sessionId, value: last.seq }] : []
  if (!channel || !events.some(({ type }) => FLOOR_EVENTS.includes(type))) return records
  const value =
    takenOver && !isClosed(state) ? { channel: channel.name, thread: channel.thread, atMs: toMs(takenOver.at) } : null
  return [...records, { space: TAKEN_THREADS, key: sessionId, sessionId, value }]
}
