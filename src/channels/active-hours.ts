import { Temporal } from 'temporal-polyfill'
import type { ActiveHours } from '../config/channels.ts'
import { assert } from '../core/invariants.ts'
import { ianaZone } from '../core/time.ts'

const DAY_MINUTES = 24 * 60
const WEEK_DAYS = 7

/** `nowMs` if it lies within active hours, else when they next begin. */
export function nextActiveMs(nowMs: number, hours: ActiveHours, timeZone: string): number {
  const { startMinute, endMinute, days } = hours
  const today = Temporal.Instant.fromEpochMilliseconds(Math.floor(nowMs))
    .toZonedDateTimeISO(ianaZone(timeZone))
    .toPlainDate()
  const lastMinute = endMinute > startMinute ? endMinute : endMinute + DAY_MINUTES
  const instantAt = (day: Temporal.PlainDate, minutes: number): number =>
    day.toPlainDateTime().add({ minutes }).toZonedDateTime(ianaZone(timeZone)).epochMilliseconds
  // Yesterday's hours may run past midnight.
  for (let daysAhead = -1; ; daysAhead++) {
    assert(daysAhead <= WEEK_DAYS, 'active hours have at least one day')
    const day = today.add({ days: daysAhead })
    if (days.includes(day.dayOfWeek) && nowMs < instantAt(day, lastMinute))
      return Math.max(nowMs, instantAt(day, startMinute))
  }
}

/** An instant as the person's clock shows it: `2026-02-15T14:30:00+11:00`. */
export const localTime = (ms: number, timeZone: string): string =>
  Temporal.Instant.fromEpochMilliseconds(Math.floor(ms))
    .toZonedDateTimeISO(ianaZone(timeZone))
    .toString({ smallestUnit: 'second', timeZoneName: 'never' })
