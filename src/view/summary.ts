import { waitsForPerson } from '../core/session/status.ts'
import type { PauseReason } from '../core/state/floor.ts'
import type { SessionState } from '../core/state/index.ts'
import type { SessionSummary } from './types.ts'

const LONGEST_TEXT = 200

export const PAUSE_REASONS: Record<PauseReason, string> = {
  person: 'Somebody paused it',
  step_limit: 'The turn reached its limit of steps',
  restore: 'It was restored from a backup',
  turn_budget: 'The turn has used its budget',
  session_budget: 'The session has used its budget',
  day_budget: 'The participant has used their budget for the day',
  fault: 'Turnwise met a fault of its own',
}

const shorten = (text: string): string => text.slice(0, LONGEST_TEXT).toWellFormed()

export function summaryOf(state: SessionState): SessionSummary {
  const { id, status, needsYou, mode, title, goal, opening, channel, owner, assignee, metadata, createdAt, updatedAt } =
    state
  const need = needsYou ? needOf(state) : null
  return {
    id,
    status,
    needsYou,
    need,
    mode,
    title,
    goal: goal && shorten(goal),
    opening,
    channel: channel?.name ?? null,
    owner,
    assignee,
    metadata,
    createdAt,
    updatedAt,
  }
}

function needOf({
  actions,
  questions,
  unfinishedTurn,
  awaitsPerson,
  takeOverRequest,
  paused,
  wakes,
}: SessionState): SessionSummary['need'] {
  if (paused && paused.reason !== 'person') return { kind: 'paused', text: PAUSE_REASONS[paused.reason] }
  const action = actions.find(waitsForPerson)
  if (action) return { kind: 'approval', text: shorten(action.description) }
  if (awaitsPerson) return { kind: 'person', text: shorten(takeOverRequest?.reason ?? '') }
  const question = questions.find(({ expired }) => !expired)
  if (question) return { kind: 'question', text: shorten(question.text) }
  if (paused) return { kind: 'paused', text: PAUSE_REASONS[paused.reason] }
  if (wakes.isSuspended) return { kind: 'wakes', text: 'The agent keeps waking itself' }
  return { kind: 'failure', text: shorten(unfinishedTurn?.failure ?? '') }
}
