import { traceOf } from '../../runtime/log.ts'
import { isPermanent } from '../channel-error.ts'
import { type Hub, hasCode } from '../hub.ts'
import { backoffMs } from '../waiting.ts'
import { eraseCards, redraw, removeCard } from './card-posts.ts'
import type { Courier } from './courier.ts'
import { waitFrom } from './delays.ts'
import type { Entry } from './entries.ts'
import { escalate, fallBack } from './escalation.ts'
import { postToThread } from './thread-posts.ts'

/** At the longest back-off this is about a week. Cards for operators are never given up. */
const MOST_FAILURES = 2000

/** Tries to deliver an entry, and leaves in the store what is still owed. */
export async function attempt(courier: Courier, entry: Entry): Promise<void> {
  const { hub, signal } = courier
  try {
    await deliver(courier, entry)
    await hub.outbox.delete(entry.key)
  } catch (error) {
    if (signal.aborted || hasCode(error, 'closed')) throw error
    const next = await afterFailure(hub, entry, error)
    await (next ? hub.outbox.put(entry.key, next, entry.sessionId) : hub.outbox.delete(entry.key))
  }
}

function deliver(courier: Courier, entry: Entry): Promise<void> {
  const { task } = entry
  if (task.kind === 'escalate') return escalate(courier, entry, task.subject)
  if (task.kind === 'remove') return removeCard(courier, task.channel, task.card)
  return task.kind === 'redraw' ? redraw(courier, task.id) : postToThread(courier, entry, task)
}

async function afterFailure(hub: Hub, entry: Entry, error: unknown): Promise<Entry | undefined> {
  const { store, clock, log } = hub.host
  const { task, sessionId } = entry
  if (sessionId !== undefined && !(await store.load(sessionId))) {
    // It was deleted while this was on its way.
    await eraseCards(hub, sessionId)
    return undefined
  }
  const failures = (entry.failures ?? 0) + 1
  const retry = { ...entry, failures, ...waitFrom(clock.now(), backoffMs(failures, error)) }
  if (task.kind === 'escalate') return fallBack(hub, retry, task.subject, error) ?? retry
  if (!isPermanent(error) && failures < MOST_FAILURES) return retry
  log.error({ sessionId, seq: entry.seq, ...traceOf(error) }, 'A post was given up. It is still in the session.')
  return undefined
}
