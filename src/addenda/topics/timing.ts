import { toMs } from '../../core/time.ts'
import { ASKED_FOR } from '../language/openings.ts'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../time.ts'
import type { Moment, Topic } from './topic.ts'

/** A silence this long ends a sitting. */
export const BREAK_MS = 3 * HOUR_MS

/** A message this soon after another may go on from it. */
export const FOLLOW_UP_MS = HOUR_MS / 2

/** A day without a time is due at its last minute, so this much before that is still the same day. */
export const SAME_DAY_MS = 16 * HOUR_MS

interface Distance {
  turns: number
  ms: number
}

const NO_LIMIT = Number.POSITIVE_INFINITY

/** When a topic counts as left behind. */
const LEFT = {
  duty: { turns: 30, ms: 20 * HOUR_MS },
  news: { turns: 30, ms: 20 * HOUR_MS },
  slow: { turns: NO_LIMIT, ms: 44 * HOUR_MS },
} satisfies Record<string, Distance>

/** Whoever they are waiting for needs some working days to answer. */
const LEFT_TO_OTHERS: Distance = { turns: NO_LIMIT, ms: 4 * DAY_MS }

/** Somebody who has not come back before may never do so, and is reminded of a duty once they turn to other things. */
const LEFT_BY_A_NEWCOMER: Distance = { turns: 1, ms: 30 * MINUTE_MS }

/** The rest after a first showing. Each further showing doubles it. */
const BACK_OFF = {
  duty: { turns: 20, ms: 36 * HOUR_MS },
  news: { turns: 80, ms: 4 * DAY_MS },
  slow: { turns: NO_LIMIT, ms: 7 * DAY_MS },
  dated: { turns: 40, ms: 12 * HOUR_MS },
} satisfies Record<string, Distance>

const NEAR_MS = 3 * DAY_MS
/** A date that is further off than this can wait. */
const IN_SIGHT_MS = 12 * DAY_MS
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

/** An agent that keeps announcing what it has not done is a bore. */
function mostShowingsOf({ lead, kind }: Topic): number {
  return lead.by === 'person' ? NO_LIMIT : kind === 'task' ? 2 : 1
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

/** An illness or a feeling changes by the day. Once it has come up in a later sitting, the old words are out of date. */
function isOvertaken({ kind, lead, touched }: Topic): boolean {
  return (kind === 'health' || kind === 'feeling') && touched.atMs - lead.atMs >= BREAK_MS
}

/** Whoever has spoken of it since it was due has said how it went. */
function isTimelyAfter({ kind, promise, lead, touched, shown }: Topic, now: Moment, dueMs: number): boolean {
  // People who were reminded of a duty mostly do it without saying so.
  const wasReminded = shown !== undefined && shown.atMs - lead.atMs >= BREAK_MS
  if (wasReminded && lead.by === 'person' && kind !== 'occasion' && promise !== ASKED_FOR) return false
  const isUntold = touched.turn === lead.turn || touched.atMs < dueMs - SAME_DAY_MS
  return isUntold && now.atMs - dueMs < STALE_MS && (shown?.atMs ?? 0) < dueMs
}

function isTimelyBefore(topic: Topic, now: Moment, dueMs: number): boolean {
  const { kind, promise, lead, shown, showings } = topic
  const leftMs = dueMs - now.atMs
  // On the day, an occasion is uppermost in their mind, or already over.
  if (kind === 'waiting' || (kind === 'occasion' && leftMs < DAY_MS)) return false
  if (showings === 0) return leftMs <= NEAR_MS || (leftMs <= IN_SIGHT_MS && isBeyond(topic.touched, now, LEFT.slow))
  // One reminder is enough, unless it was asked for, or came in the sitting in which the date was given.
  const isOwedAnother = promise === ASKED_FOR || (shown?.atMs ?? 0) - lead.atMs < BREAK_MS
  return isOwedAnother && leftMs <= NEAR_MS && dueMs - (shown?.atMs ?? 0) > NEAR_MS
}

/** Whether the talk has moved on from a topic, and its date, if it has one, makes this a good time for it. */
export function isTimely(topic: Topic, now: Moment, dueMs: number | undefined, comesBack: boolean): boolean {
  const { kind, touched, lead, kept, showings } = topic
  const pace = paceOf(topic)
  const isAtOnce = kept !== undefined || (pace === 'duty' && !comesBack && !lead.asks)
  const left = kind === 'waiting' && dueMs === undefined ? LEFT_TO_OTHERS : LEFT[pace]
  if (touched.turn >= now.turn || !isBeyond(touched, now, isAtOnce ? LEFT_BY_A_NEWCOMER : left)) return false
  if (dueMs === undefined) return !isOvertaken(topic)
  if (dueMs < now.atMs) return isTimelyAfter(topic, now, dueMs)
  return (isAtOnce && showings === 0) || isTimelyBefore(topic, now, dueMs)
}
