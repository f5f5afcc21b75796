import type { SessionSummary, ViewHeader } from '../types.ts'
import { PERSON, theirPauseReason } from './events.ts'
import { instead, project, type Shape } from './shape.ts'
import { ownReminders } from './wakes.ts'

// What a view and a list take from the state, not from events.

const COMMON = {
  id: 'all',
  createdAt: 'all',
  updatedAt: 'all',
  status: 'all',
  needsYou: 'all',
  title: 'all',
  opening: 'all',
  mode: instead('normal'),
  goal: instead(null),
  channel: instead(null),
  owner: instead(null),
  assignee: instead(null),
  metadata: instead({}),
} as const

export const HEADER_AUDIENCES: Shape<ViewHeader> = {
  ...COMMON,
  seq: 'all',
  addenda: 'all',
  paused: { reason: theirPauseReason, by: 'all', at: 'all', untilAt: 'operators' },
  takenOver: { by: 'all', at: 'all' },
  takeOverRequest: { at: 'all', reason: 'operators' },
  people: ({ people }, reader) =>
    people.filter(({ name }) => name === reader).map((own) => project(PERSON, own, reader)),
  allowances: () => [],
  wakes: ({ wakes }, reader) => ownReminders(wakes, reader),
  recommendation: instead(null),
  citable: instead(null),
  verdict: instead(null),
  successorId: instead(null),
  forkedFrom: instead(null),
  forks: () => [],
  filesRestore: instead(null),
  summary: instead(null),
}

export const SUMMARY_AUDIENCES: Shape<SessionSummary> = { ...COMMON, need: instead(null) }
