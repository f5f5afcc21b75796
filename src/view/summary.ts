import type { SessionState } from '../core/state.ts'
import { waitsForPerson } from '../core/status.ts'
import type { SessionSummary } from './types.ts'

const LONGEST_TEXT = 200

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
}: SessionState): SessionSummary['need'] {
  const action = actions.find(waitsForPerson)
  if (action) return { kind: 'approval', text: shorten(action.description) }
  if (awaitsPerson) return { kind: 'person', text: shorten(takeOverRequest?.reason ?? '') }
  const question = questions.find(({ expired }) => !expired)
  if (question) return { kind: 'question', text: shorten(question.text) }
  return { kind: 'failure', text: shorten(unfinishedTurn?.failure ?? '') }
}
