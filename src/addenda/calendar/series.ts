/** The unfolded lines of one component, such as an event. */
export type Lines = string[]

/** The events that share a UID: one event, or a recurring one with its exceptions. */
export interface Series {
  id: string
  /** The place of its first event in the file, counted from 1. */
  number: number
  events: Lines[]
}

export interface CalendarText {
  /** The zones that the calendar defines, each with its parts for standard and summer time. */
  zones: Map<string, Lines[]>
  /** The zone that the calendar says its times are in. */
  timeZone?: string
  series: Series[]
}

const BOUNDARY = /^(?:BEGIN|END):/
const CONTENT_LINE = /^[\w-]+((?:;(?:"[^"]*"|[^":])*)?):(.*)$/s

export function propertiesOf(lines: Lines, name: string): { parameters: string; value: string }[] {
  return lines
    .filter((line) => line.startsWith(`${name}:`) || line.startsWith(`${name};`))
    .map((line) => {
      const [, parameters = '', value = ''] = CONTENT_LINE.exec(line) ?? []
      return { parameters, value: value.trim() }
    })
}

export const propertyOf = (lines: Lines, name: string): string | undefined => propertiesOf(lines, name)[0]?.value

export const textOf = (lines: Lines, name: string): string =>
  (propertyOf(lines, name) ?? '').replace(/\\([,;\\n])/gi, (_, mark: string) => (/n/i.test(mark) ? '\n' : mark)).trim()

function linesOf(ics: string): Lines {
  const lines = ics
    .replace(/(?:\r\n|\r|\n)[ \t]/g, '')
    .split(/\r\n|\r|\n/)
    .map((line) => line.trim().replace(/^(?:BEGIN|END):.*|^[\w-]+/i, (name) => name.toUpperCase()))
  if (!lines.includes('BEGIN:VCALENDAR')) throw new Error('it is not an ICS file: it has no BEGIN:VCALENDAR')
  if (lines.lastIndexOf('END:VCALENDAR') < lines.lastIndexOf('BEGIN:VCALENDAR'))
    throw new Error('it is cut off: it has no END:VCALENDAR')
  return lines
}

/** An event or a zone begins anew whatever is open, so that a missing END doesn't swallow the rest of the file. */
function componentsOf(lines: Lines): { events: Lines[]; zones: Lines[][] } {
  const events: Lines[] = []
  const zones: Lines[][] = []
  let open: Lines[] = []
  for (const line of lines) {
    if (!BOUNDARY.test(line)) open.at(-1)?.push(line)
    else if (line.startsWith('END:')) open.pop()
    else {
      const component: Lines = []
      if (line === 'BEGIN:VEVENT' || line === 'BEGIN:VTIMEZONE') open = []
      if (line === 'BEGIN:VEVENT') events.push(component)
      else if (line === 'BEGIN:VTIMEZONE') zones.push([component])
      else if (line === 'BEGIN:STANDARD' || line === 'BEGIN:DAYLIGHT') zones.at(-1)?.push(component)
      open.push(component)
    }
  }
  return { events, zones }
}

/** Cuts a calendar into series, so that a faulty one costs only itself and those far from the window are never read. */
export function splitCalendar(ics: string): CalendarText {
  const lines = linesOf(ics)
  const { events, zones } = componentsOf(lines)
  const series = new Map<string, Series>()
  for (const [index, event] of events.entries()) {
    // Without a UID, the start and the title are what stays the same from one reading to the next.
    const id = propertyOf(event, 'UID') || `${propertyOf(event, 'DTSTART')} ${propertyOf(event, 'SUMMARY') ?? ''}`
    if (!series.has(id)) series.set(id, { id, number: index + 1, events: [] })
    series.get(id)?.events.push(event)
  }
  return {
    zones: new Map(zones.map(([head = [], ...parts]) => [textOf(head, 'TZID').replaceAll('"', ''), parts])),
    timeZone: textOf(lines, 'X-WR-TIMEZONE') || undefined,
    series: [...series.values()],
  }
}

export const untilOf = (rule: string): string | undefined => /UNTIL=([^;]*)/i.exec(rule)?.[1]

/** Whether a changed occurrence changes all later ones too. */
export const changesLater = (event: Lines): boolean =>
  /RANGE=THISANDFUTURE/i.test(propertiesOf(event, 'RECURRENCE-ID')[0]?.parameters ?? '')

/** Whether a series may have an occurrence between two dates, given as `YYYYMMDD`. A faulty one may. */
export function mayFallIn({ events }: Series, firstDay: string, lastDay: string): boolean {
  return events.some((event) => {
    const day = /^\d{4}(?:0\d|1[0-2])[0-3]\d/.exec(propertyOf(event, 'DTSTART') ?? '')?.[0]
    if (day === undefined || propertyOf(event, 'RDATE') || changesLater(event)) return true
    const ends = propertiesOf(event, 'RRULE').map(({ value }) => /UNTIL=(\d{8})/i.exec(value)?.[1] ?? lastDay)
    return day <= lastDay && [day, ...ends].some((end) => end >= firstDay)
  })
}
