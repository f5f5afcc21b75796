import { toMs } from '../../core/time.ts'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time.ts'
import type { Moment, Topic } from './topic.ts'

interface Distance {
  turns: number
  ms: number
}

/** When a topic counts as left behind. What the person has set themselves is left as soon as they turn to other things. */
const LEFT_BY_PERSON: Distance = { turns: 1, ms: 30 * MINUTE_MS }
const LEFT_OTHERWISE: Distance = { turns: 6, ms: 30 * MINUTE_MS }

/** The rest after a first showing. Each further showing doubles it. */
const BACK_OFF: Distance = { turns: 12, ms: 8 * HOUR_MS }

/** A date further off than this is mentioned once, and the other showings are saved for when it is near. */
const NEAR_MS = 2 * DAY_MS
const STALE_MS = 4 * DAY_MS

const isBeyond = (from: Moment, now: Moment, { turns, ms }: Distance, times = 1): boolean =>
  now.turn - from.turn >= turns * times || now.atMs - from.atMs >= ms * times

const isSelfSet = ({ lead, promise, due }: Topic): boolean =>
  lead.by === 'person' && (promise >= 0.8 || due !== undefined)

/** A note's showings are in the state, and may be older than the window. */
export function lastShown({ shown, kept }: Topic, now: Moment): Moment | undefined {
  return kept?.shownAt ? { turn: shown?.turn ?? now.turn, atMs: toMs(kept.shownAt) } : shown
}

export function hasRested(topic: Topic, now: Moment): boolean {
  const shown = lastShown(topic, now)
  // Only what the person has set themselves is worth a second showing in one sitting.
  const rest = isSelfSet(topic) ? BACK_OFF : { ...BACK_OFF, turns: Number.POSITIVE_INFINITY }
  return !shown || topic.showings === 0 || isBeyond(shown, now, rest, 2 ** (topic.showings - 1))
}

/** Whether the talk has moved on from a topic, and its date, if it has one, makes this a good time for it. */
export function isTimely(topic: Topic, now: Moment, dueMs: number | undefined): boolean {
  const { touched, showings, shown } = topic
  const left = isSelfSet(topic) ? LEFT_BY_PERSON : LEFT_OTHERWISE
  if (touched.turn >= now.turn || !isBeyond(touched, now, left)) return false
  if (dueMs === undefined) return true
  if (dueMs < now.atMs) return now.atMs - dueMs < STALE_MS && (shown?.atMs ?? 0) < dueMs
  return showings === 0 || dueMs - now.atMs <= NEAR_MS
}
