import { DAY_MS, ianaZone } from '../../core/time.ts'
import { inZone, readTime } from '../time.ts'
import { type Occurrence, occurrencesOf, type Setting } from './occurrences.ts'
import { type CalendarText, mayFallIn, propertyOf, type Series, textOf } from './series.ts'
import { compact, midnightOf } from './times.ts'
import { Zones } from './zones.ts'

export interface CalendarEvent {
  /** The UID, which the occurrences of a recurring event share. */
  id: string
  title: string
  /** An ISO instant, or a date if it is all-day. */
  start: string
  allDay: boolean
  startMs: number
  description: string
}

export interface Span {
  fromMs: number
  toMs: number
  timeZone: string
}

/** A wall clock is less than this from any other. */
const MARGIN_MS = 2 * DAY_MS

/** Turns the series of one calendar into the events that start in a span. */
export class Expander {
  readonly #span: Span
  readonly #setting: Setting
  readonly #days: [first: string, last: string]
  /** Today's all-day events count, although they began at midnight. */
  readonly #midnightMs: number

  constructor(calendar: CalendarText, span: Span) {
    const [fromMs, toMs] = [span.fromMs - MARGIN_MS, span.toMs + MARGIN_MS]
    const zones = new Zones(calendar.zones, toMs)
    this.#span = span
    this.#setting = { zones, localZone: () => zones.named(calendar.timeZone ?? ianaZone(span.timeZone)), fromMs, toMs }
    this.#days = [compact(fromMs).slice(0, 8), compact(toMs).slice(0, 8)]
    this.#midnightMs = inZone(span.fromMs, span.timeZone).startOfDay().epochMilliseconds
  }

  mayHaveEvents(series: Series): boolean {
    return mayFallIn(series, ...this.#days)
  }

  eventsOf(series: Series): CalendarEvent[] {
    const { fromMs, toMs } = this.#span
    const events = occurrencesOf(series.events, this.#setting)
      .map((occurrence) => this.#toEvent(series.id, occurrence))
      .filter(({ startMs, allDay }) => startMs >= (allDay ? this.#midnightMs : fromMs) && startMs < toMs)
    return [...new Map(events.map((event) => [`${event.start} ${event.title}`, event])).values()]
  }

  #toEvent(id: string, { start, lines }: Occurrence): CalendarEvent {
    const { wallMs, zone } = start
    // Outlook may write an all-day event as starting at midnight, and flag it.
    const isFlagged = propertyOf(lines, 'X-MICROSOFT-CDO-ALLDAYEVENT')?.toUpperCase() === 'TRUE'
    const isDate = start.isDate || (isFlagged && wallMs === midnightOf(wallMs))
    const date = new Date(wallMs).toISOString().slice(0, 10)
    const startMs = isDate ? readTime(date, this.#span.timeZone) : (zone ?? this.#setting.localZone())(wallMs)
    return {
      id,
      title: textOf(lines, 'SUMMARY'),
      start: isDate ? date : new Date(startMs).toISOString(),
      allDay: isDate,
      startMs,
      description: textOf(lines, 'DESCRIPTION'),
    }
  }
}
