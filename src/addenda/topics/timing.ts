import { toMs } from '../../core/time.ts'
import { isOfLife } from '../language/fields.ts'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time.ts'
import type { Moment, Topic } from './topic.ts'

/** A silence this long ends a sitting. */
export const BREAK_MS = 3 * HOUR_MS

interface Distance {
  turns: number
  ms: number
}

const NO_LIMIT = Number.POSITIVE_INFINITY

/** When a topic counts as left behind. What the person must do is left as soon as they turn to other things. */
const LEFT = {
  duty: { turns: 1, ms: 30 * MINUTE_MS },
  news: { turns: 6, ms: BREAK_MS },
  other: { turns: 24, ms: BREAK_MS },
} satisfies Record<string, Distance>

/** The rest after a first showing. Each further showing doubles it. */
const BACK_OFF = {
  duty: { turns: 20, ms: 12 * HOUR_MS },
  news: { turns: 40, ms: 20 * HOUR_MS },
  other: { turns: NO_LIMIT, ms: 20 * HOUR_MS },
} satisfies Record<string, Distance>

/** A date further off than this is mentioned once, and the other showings are saved for when it is near. */
const NEAR_MS = 3 * DAY_MS
const STALE_MS = 4 * DAY_MS

const isBeyond = (from: Moment, now: Moment, { turns, ms }: Distance, times = 1): boolean =>
  now.turn - from.turn >= turns * times || now.atMs - from.atMs >= ms * times

/** Whether it is something that the person must do, other news of theirs, or the agent's. */
function sortOf({ lead, promise, span, due, terms }: Topic): keyof typeof LEFT {
  if (lead.by === 'agent' || span === 'passing') return 'other'
  // What "we" must do is often what the agent is being asked to do in this sitting.
  if (!due && /\bwe\b/i.test(lead.source.quote) && !isOfLife(terms)) return 'other'
  return promise >= 0.9 ? 'duty' : 'news'
}

/** An agent that keeps announcing what it has not done is a bore. */
function mostShowingsOf({ span, lead, kind }: Topic): number {
  if (span === 'passing') return 1
  return lead.by === 'person' ? NO_LIMIT : kind === 'task' ? 2 : 1
}

/** A note's showings are in the state, and may be older than the window. */
export function lastShown({ shown, kept }: Topic, now: Moment): Moment | undefined {
  return kept?.shownAt ? { turn: shown?.turn ?? now.turn, atMs: toMs(kept.shownAt) } : shown
}

export function hasRested(topic: Topic, now: Moment): boolean {
  const shown = lastShown(topic, now)
  if (!shown || topic.showings === 0) return true
  return (
    topic.showings < mostShowingsOf(topic) && isBeyond(shown, now, BACK_OFF[sortOf(topic)], 2 ** (topic.showings - 1))
  )
}

/** Whether the talk has moved on from a topic, and its date, if it has one, makes this a good time for it. */
export function isTimely(topic: Topic, now: Moment, dueMs: number | undefined): boolean {
  const { kind, span, touched, showings, shown, lead, hasOutlastedSitting } = topic
  if ((span === 'passing' || (kind === 'project' && lead.by === 'agent')) && !hasOutlastedSitting) return false
  if (touched.turn >= now.turn || !isBeyond(touched, now, LEFT[sortOf(topic)])) return false
  if (dueMs === undefined) return true
  if (dueMs < now.atMs) return now.atMs - dueMs < STALE_MS && (shown?.atMs ?? 0) < dueMs
  if (kind === 'waiting') return false
  // An occasion keeps a showing for asking how it went.
  return showings === 0 || (dueMs - now.atMs <= NEAR_MS && (kind !== 'occasion' || showings < 2))
}
