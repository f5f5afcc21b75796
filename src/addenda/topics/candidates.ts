import type { Config } from '../../config/index.ts'
import type { AddendaState } from '../../core/events/addenda.ts'
import type { CalendarEvent } from '../calendar/expand.ts'
import { checkInsOf, eventFor } from '../calendar/links.ts'
import { ASKED_FOR } from '../language/openings.ts'
import { likeness, type Subject, subjectOfText } from '../language/subject.ts'
import { HOUR_MS } from '../time.ts'
import { hasRested, isTimely, lastShown } from './timing.ts'
import type { Moment, Topic } from './topic.ts'
import type { Tracker } from './tracker.ts'

/** A topic that could be shown now without nagging. */
export interface Candidate {
  topic: Topic
  event?: CalendarEvent
  dueMs?: number
  isCheckIn: boolean
}

export interface Circumstances {
  now: Moment
  muted: AddendaState['muted']
  events: readonly CalendarEvent[]
}

type Muted = AddendaState['muted'][number]

const mutedSubjects = new WeakMap<Muted, Subject>()

/** A closed note has only its title. */
function subjectOfMuted(muted: Muted): Subject {
  const subject = mutedSubjects.get(muted) ?? (muted.terms.length > 0 ? muted : subjectOfText(muted.title))
  mutedSubjects.set(muted, subject)
  return subject
}

export function candidatesOf(tracker: Tracker, { now, muted, events }: Circumstances, config: Config): Candidate[] {
  const { showings, spacing } = config.addenda
  const { topics, shown, hasComeBack, mood } = tracker
  const isTooSoon = shown !== undefined && now.turn - shown.turn <= spacing && now.atMs - shown.atMs < 8 * HOUR_MS
  const isBadMoment = isTooSoon || mood.isUpset(now)
  // A note speaks for the topics that it is about.
  const covered = [...muted.map(subjectOfMuted), ...topics.filter(({ kept }) => kept)]

  return topics.flatMap((topic): Candidate[] => {
    if (topic.isDone || topic.showings >= showings) return []
    if (!topic.kept && covered.some((subject) => likeness(subject, topic) > 0)) return []
    const event = eventFor(topic, events)
    const dueMs = event?.startMs ?? topic.due?.ms
    const checkIns = checkInsOf(topic, event, config.timeZone)
    const shownMs = topic.showings > 0 ? (lastShown(topic, now)?.atMs ?? 0) : Number.NEGATIVE_INFINITY
    const isCheckIn = checkIns.some((ms) => shownMs < ms && ms <= now.atMs)
    if (isCheckIn && (topic.kept || topic.touched.turn < now.turn)) return [{ topic, event, dueMs, isCheckIn }]

    if (mood.turnsToHealth(now) && topic.promise !== ASKED_FOR) return []
    const awaitsCheckIn = topic.kept !== undefined && checkIns.some((ms) => ms > now.atMs)
    if (isBadMoment || awaitsCheckIn || !hasRested(topic, now) || !isTimely(topic, now, dueMs, hasComeBack)) return []
    return [{ topic, event, dueMs, isCheckIn: checkIns.length > 0 && topic.kept !== undefined }]
  })
}
