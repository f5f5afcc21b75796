import { MINUTE_MS } from '../../../core/time.ts'

/** Every zone's offset is a whole number of these, and changes only between two of them. */
const QUARTER_MS = 15 * MINUTE_MS
const MOST_OFFSETS_KEPT = 20_000
const WEEKDAYS = ['Sunday', 'Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday', 'Saturday']

/** `Intl` takes microseconds, and every request dates each of its hundreds of messages anew. */
const offsets = new Map<string, number>()
const formats = new Map<string, Intl.DateTimeFormat>()

export interface LocalTime {
  /** Such as `Thursday 2026-12-31`. */
  day: string
  /** Such as `Thursday 2026-12-31 07:05`. */
  full: string
}

export function localTime(ms: number, timeZone: string): LocalTime {
  const local = new Date(ms + offsetMs(ms, timeZone))
  const iso = local.toISOString()
  const day = `${WEEKDAYS[local.getUTCDay()]} ${iso.slice(0, 10)}`
  return { day, full: `${day} ${iso.slice(11, 16)}` }
}

function offsetMs(ms: number, timeZone: string): number {
  const key = `${Math.floor(ms / QUARTER_MS)}${timeZone}`
  const known = offsets.get(key)
  if (known !== undefined) return known
  const format = formats.get(timeZone) ?? new Intl.DateTimeFormat('en', { timeZone, timeZoneName: 'longOffset' })
  formats.set(timeZone, format)
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(format.format(ms)) ?? []
  const offset = (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS
  if (offsets.size >= MOST_OFFSETS_KEPT) offsets.clear()
  offsets.set(key, offset)
  return offset
}
