import type { Scores } from '../../core/events/addenda.ts'
import { ASKED_FOR } from '../language/openings.ts'
import { DAY_MS } from '../time.ts'
import { rounded } from '../utility.ts'
import type { Moment, Topic } from './topic.ts'

const HALF_LIFE_TURNS = 300
const HALF_LIFE_MS = 14 * DAY_MS
const HALF_LIFE_OF_PROJECT_MS = 42 * DAY_MS
const HALF_LIFE_TO_DATE_MS = 5 * DAY_MS
const HALVINGS_PER_SHOWING = 1.5

/** Illness and worry weigh on a person even when they are told in calm words. */
const LEAST_EMOTION: Partial<Record<Topic['kind'], number>> = { health: 0.6, feeling: 0.6 }

/**
 * It halves with distance from the words that left the topic open, and falls with each showing that nobody asked for. A date
 * that is near revives it.
 */
function recencyOf({ lead, kept, kind, promise, showings }: Topic, now: Moment, dueMs: number | undefined): number {
  const turns = kept ? 0 : now.turn - lead.turn
  const halfLifeMs = kind === 'project' ? HALF_LIFE_OF_PROJECT_MS : HALF_LIFE_MS
  const wear = promise === ASKED_FOR ? 0 : showings * HALVINGS_PER_SHOWING
  const sinceSaid = turns / HALF_LIFE_TURNS + Math.max(0, now.atMs - lead.atMs) / halfLifeMs + wear
  const toDate = dueMs === undefined ? sinceSaid : Math.abs(dueMs - now.atMs) / HALF_LIFE_TO_DATE_MS
  return 0.5 ** Math.min(sinceSaid, toDate)
}

/** How clear the next step is. */
function clarityOf({ kind, due, verb, kept }: Topic): number {
  if (kept) return kept.note.state ? 1 : 0.8
  if (due) return 1
  if (kind === 'feeling') return 0.2
  return verb ? 0.8 : 0.5
}

export function scoresOf(topic: Topic, now: Moment, dueMs: number | undefined, redundancy: number): Scores {
  const { mentions, lead, promise } = topic
  const weight = mentions.reduce((sum, mention) => sum + mention.weight, 0)
  return {
    recency: rounded(recencyOf(topic, now, dueMs)),
    frequency: rounded(1 - 0.5 ** Math.max(lead.weight, weight)),
    promise: rounded(promise),
    emotion: Math.max(
      rounded(promise * (LEAST_EMOTION[topic.kind] ?? 0)),
      ...[lead, ...mentions].map(({ by, emotion }) => (by === 'person' ? emotion : 0)),
    ),
    action: rounded(promise * clarityOf(topic)),
    redundancy: rounded(redundancy),
  }
}
