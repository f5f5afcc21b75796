import ical, { type EventInstance, type ParameterValue, type VEvent } from 'node-ical'
import { DAY_MS, inZone, readTime } from '../time.ts'
import { isProperty, propertyOf, type Series, splitLine } from './series.ts'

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

const MOST_PERIODS = 50_000
const MOST_OCCURRENCES = 1000
const TIME_PROPERTY = /^(?:DTSTART|DTEND|RDATE|EXDATE|RECURRENCE-ID)[;:]/

const textOf = (value: ParameterValue | undefined): string =>
  (typeof value === 'string' ? value : (value?.val ?? '')).trim()

/** The parser would read a time without a zone in the host's. */
function pinned(line: string, timeZone: string): string {
  const { name, parameters, value } = splitLine(line)
  const floats = TIME_PROPERTY.test(line) && !/TZID=/i.test(parameters) && /T\d{6}$/.test(value)
  return floats ? `${name}${parameters};TZID=${timeZone}:${value}` : line
}

/** The parser ignores RDATE, so each such date becomes an event of its own. */
function extraDates(event: string[]): Series {
  const shared = event.filter((line) => !/^(?:DTSTART|DTEND|RRULE|RDATE|UID)[;:]/.test(line))
  const excluded = event.filter(isProperty('EXDATE')).flatMap((line) => splitLine(line).value.split(','))
  return event.filter(isProperty('RDATE')).flatMap((line) => {
    const { parameters, value } = splitLine(line)
    const starts = value.split(',').map((period) => period.replace(/\/.*/, ''))
    return starts
      .filter((start) => !excluded.includes(start))
      .map((start) => [`DTSTART${parameters.replace(/;VALUE=PERIOD/i, '')}:${start}`, ...shared])
  })
}

function parse(series: Series, zones: string[], floatingZone: string): VEvent[] {
  if (!series.every((event) => /^\d{8}(?:T\d{6}Z?)?$/.test(propertyOf(event, 'DTSTART') ?? ''))) {
    throw new Error('its start is missing or is no date')
  }
  const events = [...series, ...series.flatMap(extraDates)].flatMap((event) => [
    'BEGIN:VEVENT',
    ...event.map((line) => pinned(line, floatingZone)),
    'END:VEVENT',
  ])
  const parsed = ical.sync.parseICS(['BEGIN:VCALENDAR', ...zones, ...events, 'END:VCALENDAR'].join('\r\n'))
  const found = Object.values(parsed).filter((component) => component?.type === 'VEVENT')
  if (series.some((event) => event.some(isProperty('RRULE'))) && !found.some(({ rrule }) => rrule)) {
    throw new Error('its recurrence rule is not valid')
  }
  return found
}

function toEvent(id: string, { start, isFullDay, summary, event }: EventInstance, timeZone: string): CalendarEvent {
  // The parser gives a date as midnight in the host's zone.
  const date = new Date(Date.UTC(start.getFullYear(), start.getMonth(), start.getDate())).toISOString().slice(0, 10)
  return {
    id,
    title: textOf(summary),
    start: isFullDay ? date : start.toISOString(),
    allDay: isFullDay,
    startMs: isFullDay ? readTime(date, timeZone) : start.getTime(),
    description: textOf(event.description),
  }
}

/** Today's all-day events count, although they began at midnight. */
export function startsIn({ fromMs, toMs, timeZone }: Span): (event: CalendarEvent) => boolean {
  const midnightMs = inZone(fromMs, timeZone).startOfDay().epochMilliseconds
  return ({ startMs, allDay }) => startMs >= (allDay ? midnightMs : fromMs) && startMs < toMs
}

export function expandSeries(
  id: string,
  series: Series,
  zones: string[],
  floatingZone: string,
  span: Span,
): CalendarEvent[] {
  const range = { from: new Date(span.fromMs - 2 * DAY_MS), to: new Date(span.toMs + 2 * DAY_MS) }
  const instances = parse(series, zones, floatingZone).flatMap((event) =>
    ical.expandRecurringEvent(event, { ...range, maxIterations: MOST_PERIODS }),
  )
  if (instances.length > MOST_OCCURRENCES) throw new Error(`it recurs over ${MOST_OCCURRENCES} times a month`)
  const events = instances
    .filter(({ event }) => String(event.status).toUpperCase() !== 'CANCELLED')
    .map((instance) => toEvent(id, instance, span.timeZone))
    .filter(startsIn(span))
  return [...new Map(events.map((event) => [`${event.start} ${event.title}`, event])).values()]
}
