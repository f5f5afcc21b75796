/** The events that share a UID, as unfolded lines: one event, or a recurring one with its exceptions. */
export type Series = string[][]

export interface CalendarText {
  /** The lines of the zones' definitions, which any series may need. */
  zones: string[]
  /** The zone that the calendar says its times are in. */
  timeZone?: string
  series: Map<string, Series>
}

const CONTENT_LINE = /^([\w-]+)((?:;(?:"[^"]*"|[^":])*)?):(.*)$/s
const NEEDED = /^(?:UID|SUMMARY|DESCRIPTION|STATUS|SEQUENCE|DTSTART|DTEND|RRULE|RDATE|EXDATE|RECURRENCE-ID)[;:]/i

export function splitLine(line: string): { name: string; parameters: string; value: string } {
  const [, name = '', parameters = '', value = ''] = CONTENT_LINE.exec(line) ?? []
  return { name: name.toUpperCase(), parameters, value }
}

export const isProperty =
  (name: string) =>
  (line: string): boolean =>
    line.startsWith(`${name}:`) || line.startsWith(`${name};`)

export const propertyOf = (event: string[], name: string): string | undefined => {
  const line = event.find(isProperty(name))
  return line && splitLine(line).value
}

/** Cuts a calendar into series, so that a faulty one costs only itself and those far from the window are never parsed. */
export function splitCalendar(ics: string): CalendarText {
  const lines = ics
    .replace(/(?:\r\n|\r|\n)[ \t]/g, '')
    .split(/\r\n|\r|\n/)
    .map((line) => line.trim().replace(/^(?:BEGIN|END):.*|^[\w-]+/i, (name) => name.toUpperCase()))
  if (!lines.includes('BEGIN:VCALENDAR')) throw new Error('it is not an ICS file: it has no BEGIN:VCALENDAR')
  if (!lines.includes('END:VCALENDAR')) throw new Error('it is cut off: it has no END:VCALENDAR')

  const calendar: CalendarText = { zones: [], timeZone: propertyOf(lines, 'X-WR-TIMEZONE'), series: new Map() }
  const open: string[] = []
  let event: string[] = []
  for (const line of lines) {
    if (line.startsWith('BEGIN:')) open.push(line.slice('BEGIN:'.length))
    if (open[1] === 'VTIMEZONE') calendar.zones.push(line)
    else if (open.at(-1) === 'VEVENT' && NEEDED.test(line)) event.push(line)
    if (line.startsWith('END:') && open.pop() === 'VEVENT') {
      // Without a UID, the start and the title are what stays the same from one reading to the next.
      const id = propertyOf(event, 'UID') || `${propertyOf(event, 'DTSTART')} ${propertyOf(event, 'SUMMARY') ?? ''}`
      if (!calendar.series.has(id)) calendar.series.set(id, [])
      calendar.series.get(id)?.push(event)
      event = []
    }
  }
  return calendar
}

/** Whether a series may have an occurrence between two dates, given as `YYYYMMDD`. */
export function mayFallIn(series: Series, firstDay: string, lastDay: string): boolean {
  return series.some((event) => {
    const day = /^\d{8}/.exec(propertyOf(event, 'DTSTART') ?? '')?.[0]
    if (day === undefined || event.some(isProperty('RDATE'))) return true
    const rule = propertyOf(event, 'RRULE')
    const until = rule === undefined ? day : (/UNTIL=(\d{8})/i.exec(rule)?.[1] ?? lastDay)
    return day <= lastDay && (until >= firstDay || day >= firstDay)
  })
}
