import { Temporal } from 'temporal-polyfill'
import { ianaZone } from '../core/time.ts'

export const inZone = (ms: number, timeZone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(ms).toZonedDateTimeISO(ianaZone(timeZone))

/** An instant, or a date or time without an offset, which is then local to the zone. */
export function readTime(iso: string, timeZone: string): number {
  return /[T ].*(?:Z|[+-]\d\d(?::?\d\d)?)$/i.test(iso)
    ? Temporal.Instant.from(iso).epochMilliseconds
    : Temporal.PlainDateTime.from(iso).toZonedDateTime(ianaZone(timeZone)).epochMilliseconds
}

/** How many midnights lie between two moments; negative if the second is the earlier. */
const daysBetween = (fromMs: number, toMs: number, timeZone: string): number =>
  inZone(fromMs, timeZone).toPlainDate().until(inZone(toMs, timeZone).toPlainDate()).days

const WEEKDAYS = 'Monday Tuesday Wednesday Thursday Friday Saturday Sunday'.split(' ')
const MONTHS = 'January February March April May June July August September October November December'.split(' ')

/** A day as one would name it now: "tomorrow", "on Friday", "on 3 March". */
export function nameDay(ms: number, nowMs: number, timeZone: string): string {
  const days = daysBetween(nowMs, ms, timeZone)
  const { dayOfWeek, day, month } = inZone(ms, timeZone)
  const near = ['yesterday', 'today', 'tomorrow'][days + 1]
  return near ?? `on ${Math.abs(days) < 7 ? WEEKDAYS[dayOfWeek - 1] : `${day} ${MONTHS[month - 1]}`}`
}

/** A day for a model, which is better at reading a distance than at working it out: "Fri 2030-01-11 (in 4 days)". */
export function describeDay(ms: number, nowMs: number, timeZone: string): string {
  const days = daysBetween(nowMs, ms, timeZone)
  const date = inZone(ms, timeZone).toPlainDate()
  const distance = ['yesterday', 'today', 'tomorrow'][days + 1] ?? (days < 0 ? `${-days} days ago` : `in ${days} days`)
  return `${WEEKDAYS[date.dayOfWeek - 1]?.slice(0, 3)} ${date} (${distance})`
}

export const timeOfDay = (ms: number, timeZone: string): string =>
  inZone(ms, timeZone).toPlainTime().toString({ smallestUnit: 'minute' })
