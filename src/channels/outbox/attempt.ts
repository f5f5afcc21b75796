import { traceOf } from '../../runtime/log.ts'
import { isPermanent } from '../channel-error.ts'
import { type Hub, hasCode } from '../hub.ts'
import { backoffMs } from '../waiting.ts'
import { eraseCards, redraw, removeCard } from './card-posts.ts'
import type { Courier } from './courier.ts'
import { waitFrom } from './delays.ts'
import type { Entry, Task } from './entries.ts'
import { escalate, fallBack } from './escalation.ts'
import { showDraft } from './replies.ts'
import { react, showWork } from './signs.ts'
import { postToThread } from './thread-posts.ts'

/** At the longest back-off this is about a week. Cards for operators are never given up. */
const MOST_FAILURES = 2000
/** A receipt that comes after its reply is of no use. */
const MOST_REACTION_FAILURES = 3

/**
 * Tries to deliver an entry, and leaves in the store what is still owed. For an ongoing entry that is not over yet, it
 * gives the time until its next attempt.
 */
export async function attempt(courier: Courier, entry: Entry): Promise<number | undefined> {
  const { hub, signal } = courier
  const { task } = entry
  try {
    if (task.kind === 'draft' || task.kind === 'work') {
      const againMs = await (task.kind === 'draft' ? showDraft(courier, entry, task) : showWork(courier, entry, task))
      if (againMs !== undefined) return againMs
    } else await deliver(courier, entry, task)
    await courier.finish()
  } catch (error) {
    if (signal.aborted || hasCode(error, 'closed')) throw error
    const next = await afterFailure(hub, entry, error)
    await (next ? hub.outbox.put(entry.key, next, entry.sessionId) : courier.finish())
  }
  return undefined
}

function deliver(courier: Courier, entry: Entry, task: Exclude<Task, { kind: 'draft' | 'work' }>): Promise<void> {
  if (task.kind === 'escalate') return escalate(courier, entry, task.subject)
  if (task.kind === 'remove') return removeCard(courier, task.channel, task.card)
  if (task.kind === 'reaction') return react(courier, task)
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
  if (task.kind === 'reaction') return isPermanent(error) || failures >= MOST_REACTION_FAILURES ? undefined : retry
  if (!isPermanent(error) && failures < MOST_FAILURES) return retry
  log.error({ sessionId, seq: entry.seq, ...traceOf(error) }, 'A post was given up. It is still in the session.')
  return undefined
}
