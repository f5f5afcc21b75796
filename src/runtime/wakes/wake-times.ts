import { Cron } from 'croner'
import { Temporal } from 'temporal-polyfill'
import { z } from 'zod'
import { duration, keysOf, timeZone } from '../../config/fields.ts'
import { causeOf, refuse } from '../../core/errors.ts'
import type { Recurrence } from '../../core/state/wakes.ts'
import { DAY_MS, ianaZone, MINUTE_MS, toIso, toMs } from '../../core/time.ts'
import type { WakeRequest } from '../../core/wakes/wakes.ts'
import { identifier } from '../inputs.ts'

const FURTHEST_MS = 3650 * DAY_MS
const LONGEST_NOTE = 4000
const EXPECTED_TIME = 'expected a time such as "2030-01-31T09:00", with or without an offset'

const time = z.string({ error: EXPECTED_TIME }).regex(/^\d{4}-\d\d-\d\d[T ]\d\d:\d\d.{0,40}$/, EXPECTED_TIME)

export const stepWakeInput = keysOf({
  note: z.string().trim().min(1).max(LONGEST_NOTE),
  at: time.optional(),
  in: duration.optional(),
  every: duration.refine((ms) => ms >= MINUTE_MS, 'expected a minute or more').optional(),
  cron: z.string().max(200).optional(),
  until: time.optional(),
  timeZone: timeZone.optional(),
  reminder: z.boolean().optional(),
  /** A pending wake that this one replaces. */
  id: identifier.optional(),
})
export type StepWakeInput = z.input<typeof stepWakeInput>

export const wakeInput = keysOf({
  ...stepWakeInput.shape,
  /** A person's id. */
  for: identifier.optional(),
  key: identifier.optional(),
})
export type WakeInput = z.input<typeof wakeInput>

/** When a wake comes first, and how it recurs. A time without an offset is read in its own zone, else in `personsZone`. */
export function readWake(input: z.output<typeof stepWakeInput>, nowMs: number, personsZone: string): WakeRequest {
  const { note, reminder, at, in: inMs, every: everyMs, cron, until } = input
  const timeZone = ianaZone(input.timeZone ?? personsZone)
  if ([at, inMs, cron].filter((given) => given !== undefined).length > 1)
    refuse('invalid_input', 'A wake takes only one of "at", "in" and "cron".')
  if (cron !== undefined && everyMs !== undefined) refuse('invalid_input', 'A wake takes "every" or "cron", not both.')
  if (until !== undefined && cron === undefined && everyMs === undefined)
    refuse('invalid_input', 'until: only a wake with "every" or "cron" has an end.')

  const dueMs =
    at !== undefined
      ? readTime('at', at, timeZone)
      : cron !== undefined
        ? firstOfCron(cron, timeZone, nowMs)
        : nowMs +
          (inMs ?? everyMs ?? refuse('invalid_input', 'A wake needs a time: give "at", "in", "every" or "cron".'))
  if (dueMs < nowMs - MINUTE_MS)
    refuse('invalid_input', `at: that time has passed. It is now ${localTime(nowMs, timeZone)} in ${timeZone}.`)
  if (dueMs > nowMs + FURTHEST_MS) refuse('invalid_input', 'A wake can be ten years ahead at most.')
  const untilAt = until === undefined ? undefined : toIso(readTime('until', until, timeZone))
  if (untilAt !== undefined && toMs(untilAt) < dueMs) refuse('invalid_input', 'until: that is before its first time.')

  const dueAt = toIso(dueMs)
  const pattern = cron !== undefined ? { cron } : everyMs === undefined ? undefined : { everyMs, fromAt: dueAt }
  return { note, reminder, dueAt, recurrence: pattern && { ...pattern, timeZone, untilAt } }
}

/** The first time of a recurring wake after this instant; undefined if it has none. */
export function nextTimeMs(recurrence: Recurrence, afterMs: number): number | undefined {
  const { timeZone, untilAt } = recurrence
  const nextMs =
    'cron' in recurrence ? nextOfCron(recurrence.cron, timeZone, afterMs) : nextOfSeries(recurrence, afterMs)
  return untilAt !== undefined && nextMs !== undefined && nextMs > toMs(untilAt) ? undefined : nextMs
}

function nextOfSeries(
  { everyMs, fromAt, timeZone }: Extract<Recurrence, { everyMs: number }>,
  afterMs: number,
): number {
  const fromMs = toMs(fromAt)
  const passed = Math.floor((afterMs - fromMs) / everyMs)
  if (everyMs % DAY_MS !== 0) return fromMs + (passed + 1) * everyMs
  // Each time is counted from the first, so that an hour which the clocks skip once moves no later one.
  const timeMs = (count: number): number =>
    zoned(fromMs, timeZone).add({ days: (count * everyMs) / DAY_MS }).epochMilliseconds
  return [passed, passed + 1].map(timeMs).find((ms) => ms > afterMs) ?? timeMs(passed + 2)
}

const nextOfCron = (cron: string, timezone: string, afterMs: number): number | undefined =>
  new Cron(cron, { timezone, mode: '5-part' }).nextRun(new Date(afterMs))?.getTime()

function firstOfCron(cron: string, timeZone: string, nowMs: number): number {
  const expected = 'cron: expected five fields, such as "0 9 * * MON-FRI"'
  // The library would take a date for a pattern.
  if (cron.includes(':')) refuse('invalid_input', `${expected}.`)
  let firstMs: number | undefined
  try {
    firstMs = nextOfCron(cron, timeZone, nowMs)
  } catch (error) {
    refuse('invalid_input', `${expected} (${causeOf(error)})`)
  }
  return firstMs ?? refuse('invalid_input', 'cron: that time never comes.')
}

function readTime(field: string, text: string, timeZone: string): number {
  try {
    if (text.includes('[')) return Temporal.ZonedDateTime.from(text).epochMilliseconds
    const hasOffset = /[+Zz]|:.*-/.test(text)
    const read = hasOffset ? Temporal.Instant.from(text) : Temporal.PlainDateTime.from(text).toZonedDateTime(timeZone)
    return read.epochMilliseconds
  } catch {
    return refuse('invalid_input', `${field}: ${EXPECTED_TIME}.`)
  }
}

const zoned = (ms: number, timeZone: string): Temporal.ZonedDateTime =>
  Temporal.Instant.fromEpochMilliseconds(Math.floor(ms)).toZonedDateTimeISO(timeZone)

const localTime = (ms: number, timeZone: string): string =>
  zoned(ms, timeZone).toPlainDateTime().toString({ smallestUnit: 'minute' })
