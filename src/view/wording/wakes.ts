import type { Recurrence, Wake } from '../../core/state/wakes.ts'
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../../core/time.ts'
import type { DueWake } from '../../core/vocabulary.ts'

const UNITS = [
  ['week', 7 * DAY_MS],
  ['day', DAY_MS],
  ['hour', HOUR_MS],
  ['minute', MINUTE_MS],
  ['second', 1000],
] as const

export function describeRecurrence(recurrence: Recurrence): string {
  if ('cron' in recurrence) return `repeating (${recurrence.cron})`
  const [unit, unitMs] = UNITS.find(([, ms]) => recurrence.everyMs % ms === 0) ?? ['second', 1000]
  return recurrence.everyMs === unitMs ? `every ${unit}` : `every ${recurrence.everyMs / unitMs} ${unit}s`
}

/** Such as "Wed, 2 Jan 2030, 09:00, every day". */
export function describeWhen({ dueAt, recurrence }: Pick<Wake, 'dueAt' | 'recurrence'>, timeZone?: string): string {
  const day = { weekday: 'short', day: 'numeric', month: 'short', year: 'numeric' } as const
  const when = new Date(dueAt).toLocaleString('en-GB', { timeZone, ...day, hour: '2-digit', minute: '2-digit' })
  return recurrence ? `${when}, ${describeRecurrence(recurrence)}` : when
}

/** Why a turn began in which nobody spoke. */
export const describeDue = ({ reminder, late, by, note }: DueWake): string =>
  `${reminder ? 'A reminder came due' : `Woken${by ? ` by ${by}` : ''}`}${late ? ', late' : ''}: ${note}`
