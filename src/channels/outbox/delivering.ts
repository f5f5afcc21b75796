import { hasCode } from '../../core/errors.ts'
import { traceOf } from '../../runtime/log.ts'
import { isPermanent } from '../channel-error.ts'
import { backoffMs } from '../waiting.ts'
import type { OutboxAttempt } from './attempt.ts'
import { eraseCards, redraw, removeCard } from './card-posts.ts'
import { waitFrom } from './delays.ts'
import type { OutboxEntry, OutboxTask } from './entries.ts'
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
export async function attemptDelivery(attempt: OutboxAttempt, entry: OutboxEntry): Promise<number | undefined> {
  const { env, signal } = attempt
  const { task } = entry
  try {
    if (task.kind === 'draft' || task.kind === 'work') {
      const againMs = await (task.kind === 'draft' ? showDraft(attempt, entry, task) : showWork(attempt, entry, task))
      if (againMs !== undefined) return againMs
    } else await deliver(attempt, entry, task)
    await attempt.finish()
  } catch (error) {
    if (signal.aborted || hasCode(error, 'closed')) throw error
    const next = await afterFailure(attempt, entry, error)
    await (next ? env.outbox.put(entry.key, next, entry.sessionId) : attempt.finish())
  }
  return undefined
}

function deliver(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  task: Exclude<OutboxTask, { kind: 'draft' | 'work' }>,
): Promise<void> {
  if (task.kind === 'escalate') return escalate(attempt, entry, task.subject)
  if (task.kind === 'remove') return removeCard(attempt, task.channel, task.card)
  if (task.kind === 'reaction') return react(attempt, task)
  return task.kind === 'redraw' ? redraw(attempt, task.id) : postToThread(attempt, entry, task)
}

async function afterFailure(
  attempt: OutboxAttempt,
  entry: OutboxEntry,
  error: unknown,
): Promise<OutboxEntry | undefined> {
  const { env } = attempt
  const { store, clock, log } = env.host
  const { task, sessionId } = entry
  if (sessionId !== undefined && !(await store.load(sessionId))) {
    // It was deleted while this was on its way.
    await eraseCards(env, sessionId)
    return undefined
  }
  // A new session may have its id by now, and the entry would then post that one's events.
  if (await attempt.isErased()) return undefined
  const failures = (entry.failures ?? 0) + 1
  const retry = { ...entry, failures, ...waitFrom(clock.now(), backoffMs(failures, error)) }
  if (task.kind === 'escalate') return fallBack(env, retry, task.subject, error) ?? retry
  if (task.kind === 'reaction') return isPermanent(error) || failures >= MOST_REACTION_FAILURES ? undefined : retry
  if (!isPermanent(error) && failures < MOST_FAILURES) return retry
  log.error({ sessionId, seq: entry.seq, ...traceOf(error) }, 'A post was given up. It is still in the session.')
  return undefined
}
