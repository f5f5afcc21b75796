import ical, { type VEvent } from 'node-ical'
import { compact, type WallMs } from './times.ts'

// node-ical is asked what it gets right: recurrence rules, and Windows' names for zones. For each thing that this folder
// does itself, test/addenda/calendar.test.ts has the library's wrong answer, and fails once that answer is right.

const MOST_PERIODS = 50_000

function parseEvent(...lines: string[]): VEvent | undefined {
  const ics = ['BEGIN:VCALENDAR', 'BEGIN:VEVENT', 'UID:event', ...lines, 'END:VEVENT', 'END:VCALENDAR'].join('\r\n')
  const { event } = ical.sync.parseICS(ics)
  return event?.type === 'VEVENT' ? event : undefined
}

/** The times that a rule gives in a range. The caller applies its UNTIL, which takes a zone to read. */
export function timesOfRule(rule: string, startMs: WallMs, fromMs: WallMs, toMs: WallMs): WallMs[] {
  const endless = rule.replace(/\s/g, '').replace(/(?:^|;)UNTIL=[^;]*/gi, '')
  const event = parseEvent(`DTSTART:${compact(startMs)}Z`, `RRULE:${endless}`)
  if (!event?.rrule) throw new Error('its recurrence rule is not valid')
  if (toMs < fromMs) return []
  const range = { from: new Date(fromMs), to: new Date(toMs), maxIterations: MOST_PERIODS }
  return ical.expandRecurringEvent(event, range).map(({ start }) => start.getTime())
}

/** An event's start counts as its first occurrence, also where its rule would not give that time. */
export function countingStart(rule: string, startMs: WallMs): string {
  if (!/COUNT=/i.test(rule) || timesOfRule(rule, startMs, startMs, startMs).includes(startMs)) return rule
  return rule.replace(/COUNT=(\d+)/i, (_, count: string) => `COUNT=${Math.max(0, Number(count) - 1)}`)
}

/** The IANA name for one of Windows, such as "W. Europe Standard Time". Any other name comes back as it is. */
export function ianaNameOf(name: string): string {
  // Windows' names have spaces. For Outlook's own zones the library would answer with the host's.
  if (!name.includes(' ') || /^(?:Customized Time Zone|tzone:|\(no TZ)/.test(name)) return name
  const quoted = name.startsWith('(') ? `"${name.replace('(GMT', '(UTC')}"` : name
  return parseEvent(`DTSTART;TZID=${quoted}:20000101T120000`)?.start?.tz ?? name
}
