import { isResting, nextTickMs } from '../../core/work.ts'
import type { SessionEvent } from '../../extended-core.ts'
import type { Append } from '../../stores/store.ts'
import { summaryOf } from '../../view/summary.ts'
import { isDueSoon } from '../cluster/look-ahead.ts'
import type { Environment } from '../environment.ts'
import { spendingRecords } from '../limits/day-budgets.ts'
import { loadRecords } from '../limits/quotas.ts'
import type { Commit } from '../plugins/hooks.ts'
import { snapshotIfDue } from './snapshots.ts'
import type { Submission } from './submission.ts'

/** A command that has been decided, with the events that it led to. */
export interface DecidedSubmission {
  submission: Submission
  events: SessionEvent[]
}

export interface StagedCommit {
  /** All that goes to the store in one transaction. */
  append: Append
  /** Tells everybody in this process, once the store has it. */
  announce(): void
}

interface Writing {
  /** Whether another process owns the session. */
  guest: boolean
  /** Whether these decisions could start work. If not, they may have left something for an owner to start. */
  couldStart: boolean
}

export function stageCommit(
  env: Environment,
  commit: Commit & { events: SessionEvent[] },
  decided: readonly DecidedSubmission[],
  { guest, couldStart }: Writing,
): StagedCommit {
  const { plugins, broadcaster, histories, problems, tally } = env
  const { events, before, state } = commit
  const staged = plugins.stage(commit)
  const records = [...spendingRecords(commit), ...loadRecords(before, state)]
  for (const ofPlugin of staged.values()) for (const record of ofPlugin) records.push(record)
  for (const { submission, events } of decided)
    if (submission.records && events.length > 0) records.push(...submission.records(events))
  const summary = summaryOf(state)
  const dueMs = couldStart && isResting(state) ? nextTickMs(state) : 0
  return {
    append: {
      sessionId: state.id,
      events,
      summary,
      wakeMs: isDueSoon(env, dueMs) ? 0 : dueMs,
      guest,
      snapshot: snapshotIfDue(before, state),
      records,
      contents: decided.flatMap(({ submission }) => submission.contents ?? []),
    },
    announce() {
      problems.set('store', null)
      histories.committed(state, events)
      broadcaster.publish(state.id, events, summary)
      tally.countCommit(commit)
      if (records.length > 0) broadcaster.recordsChanged(records.map(({ space }) => space))
      plugins.committed(commit, staged)
    },
  }
}
