import { toMs } from '../../core/time.ts'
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
  news: { turns: 12, ms: BREAK_MS },
  slow: { turns: NO_LIMIT, ms: 20 * HOUR_MS },
} satisfies Record<string, Distance>

/** Somebody who is known to come back is better reminded then than minutes after they spoke. */
const LEFT_TURNS_OF_A_REGULAR = 16

/** The rest after a first showing. Each further showing doubles it. */
const BACK_OFF = {
  duty: { turns: 20, ms: 36 * HOUR_MS },
  news: { turns: 80, ms: 4 * DAY_MS },
  slow: { turns: NO_LIMIT, ms: 7 * DAY_MS },
  dated: { turns: 40, ms: 12 * HOUR_MS },
} satisfies Record<string, Distance>

/** A date further off than this is mentioned sparingly. */
const NEAR_MS = 3 * DAY_MS
/** Nobody gets ready for an occasion that is further off than this. */
const IN_SIGHT_MS = 21 * DAY_MS
const FAR_REST_MS = 7 * DAY_MS
const STALE_MS = 4 * DAY_MS

const isBeyond = (from: Moment, now: Moment, { turns, ms }: Distance, times = 1): boolean =>
  now.turn - from.turn >= turns * times || now.atMs - from.atMs >= ms * times

const SURE = 0.8

/** Whether it is something that the person must do, something that takes days to move, or other news. */
function paceOf({ lead, kind, promise }: Topic): keyof typeof LEFT {
  if (kind === 'project' || kind === 'waiting' || kind === 'idea') return 'slow'
  const isDuty = lead.by === 'person' && promise >= SURE && (kind === 'task' || kind === 'deadline')
  return isDuty ? 'duty' : 'news'
}

/** Only a duty or a date bears a third mention. An agent that keeps announcing what it has not done is a bore. */
function mostShowingsOf(topic: Topic): number {
  const { lead, kind, due, promise } = topic
  if (lead.by === 'agent') return kind === 'task' ? 2 : 1
  if (due || paceOf(topic) === 'duty') return NO_LIMIT
  return promise >= SURE && kind !== 'feeling' ? 2 : 1
}

/** A note's showings are in the state, and may be older than the window. */
export function lastShown({ shown, kept }: Topic, now: Moment): Moment | undefined {
  return kept?.shownAt ? { turn: shown?.turn ?? now.turn, atMs: toMs(kept.shownAt) } : shown
}

export function hasRested(topic: Topic, now: Moment): boolean {
  const shown = lastShown(topic, now)
  if (!shown || topic.showings === 0) return true
  const rest = BACK_OFF[topic.due || topic.kept ? 'dated' : paceOf(topic)]
  return topic.showings < mostShowingsOf(topic) && isBeyond(shown, now, rest, 2 ** (topic.showings - 1))
}

/** Whether the talk has moved on from a topic, and its date, if it has one, makes this a good time for it. */
export function isTimely(topic: Topic, now: Moment, dueMs: number | undefined, comesBack: boolean): boolean {
  const { kind, touched, showings, shown } = topic
  const left = LEFT[paceOf(topic)]
  const turns = comesBack ? Math.max(left.turns, LEFT_TURNS_OF_A_REGULAR) : left.turns
  if (touched.turn >= now.turn || !isBeyond(touched, now, { ...left, turns })) return false
  if (dueMs === undefined) return true
  if (dueMs < now.atMs) return now.atMs - dueMs < STALE_MS && (shown?.atMs ?? 0) < dueMs
  if (kind === 'waiting' || (kind === 'occasion' && dueMs - now.atMs > IN_SIGHT_MS)) return false
  if (showings === 0) return true
  // An occasion keeps a showing for asking how it went, and anything else one for when it is near.
  if (dueMs - now.atMs <= NEAR_MS) return kind !== 'occasion' || showings < 2
  return paceOf(topic) === 'duty' && showings < 2 && now.atMs - (shown?.atMs ?? 0) >= FAR_REST_MS
}
