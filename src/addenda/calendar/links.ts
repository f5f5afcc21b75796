import { likeness, type Subject, subjectOfText } from '../language/subject.ts'
import { DAY_MS, readTime } from '../time.ts'
import type { Topic } from '../topics/topic.ts'
import type { CalendarEvent } from './expand.ts'

const CHECK_IN_BEFORE_MS = 2 * DAY_MS

const subjects = new WeakMap<CalendarEvent, Subject>()

function subjectOf(event: CalendarEvent): Subject {
  const subject = subjects.get(event) ?? subjectOfText(event.title)
  subjects.set(event, subject)
  return subject
}

/** The soonest event that is about a topic: by its id if a note gives one or is named in it, else by keywords. */
export function eventFor(topic: Topic, events: readonly CalendarEvent[]): CalendarEvent | undefined {
  const { topic_id: noteId, calendar_event_id: eventId, signals = [] } = topic.kept?.note ?? {}
  if (eventId) return events.find(({ id }) => id === eventId)
  const names = ({ id, title, description }: CalendarEvent): boolean =>
    noteId !== undefined && `${id} ${title} ${description}`.split(/[^\p{L}\p{N}_-]+/u).includes(noteId)
  const hasSignal = ({ title }: CalendarEvent): boolean =>
    signals.some((signal) => ` ${title.toLowerCase()} `.includes(` ${signal.toLowerCase()} `))
  return events.find(names) ?? events.find((event) => hasSignal(event) || likeness(topic, subjectOf(event)) > 0)
}

/** The times at which to check in on a topic, the earliest first: its note's own, and two days before its event. */
export function checkInsOf({ kept }: Topic, event: CalendarEvent | undefined, timeZone: string): number[] {
  const own = kept?.note.next_check_in
  const times = [own === undefined ? undefined : readTime(own, timeZone), event && event.startMs - CHECK_IN_BEFORE_MS]
  return times.filter((ms) => ms !== undefined).sort((a, b) => a - b)
}
