import { DAY_MS } from '../core/time.ts'
import type { CalendarEvent } from './calendar/expand.ts'
import type { KeptNote } from './extension/state.ts'
import type { Note } from './extension/vocabulary.ts'
import { readTime } from './time.ts'
import { keywordsOf } from './words.ts'

const CHECK_IN_BEFORE_MS = 2 * DAY_MS

/** A note with the event that it is about, and its times to check in, the earliest first. */
export interface LinkedNote extends KeptNote {
  event?: CalendarEvent
  checkInsMs: number[]
}

export const isFinishedNote = ({ state = '' }: Note): boolean =>
  /^(?:done|closed|completed?|finished|resolved|cancell?ed)$/i.test(state)

const keywords = new WeakMap<CalendarEvent, string[]>()

function keywordsOfEvent(event: CalendarEvent): string[] {
  const words = keywords.get(event) ?? keywordsOf(event.title)
  keywords.set(event, words)
  return words
}

/** The soonest event that is about a note: by its id if the note gives one or is named in it, else by keywords. */
function eventFor(note: Note, events: readonly CalendarEvent[]): CalendarEvent | undefined {
  const { topic_id: noteId, calendar_event_id: eventId, signals = [] } = note
  if (eventId) return events.find(({ id }) => id === eventId)
  const own = keywordsOf(note.title)
  const names = ({ id, title, description }: CalendarEvent): boolean =>
    `${id} ${title} ${description}`.split(/[^\p{L}\p{N}_-]+/u).includes(noteId)
  const hasKeyword = (event: CalendarEvent): boolean =>
    signals.some((signal) => ` ${event.title.toLowerCase()} `.includes(` ${signal.toLowerCase()} `)) ||
    keywordsOfEvent(event).some((word) => own.includes(word))
  return events.find(names) ?? events.find(hasKeyword)
}

/** A note is checked in on at its own time, and two days before its event. */
export function linked(kept: KeptNote, events: readonly CalendarEvent[], timeZone: string): LinkedNote {
  const event = eventFor(kept.note, events)
  const own = kept.note.next_check_in
  const times = [own === undefined ? undefined : readTime(own, timeZone), event && event.startMs - CHECK_IN_BEFORE_MS]
  return { ...kept, event, checkInsMs: times.filter((ms) => ms !== undefined).sort((a, b) => a - b) }
}
