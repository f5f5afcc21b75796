import { Temporal } from 'temporal-polyfill'
import { DAY_MS } from '../../core/time.ts'
import { type Lines, propertiesOf } from './series.ts'

/** What a wall clock shows, as the milliseconds at which a clock in UTC shows the same. Rules count in these. */
export type WallMs = number

/** Gives the instant at which the zone's clocks show a time. */
export type Zone = (wallMs: WallMs) => number

export const UTC: Zone = (wallMs) => wallMs

export interface Time {
  wallMs: WallMs
  isDate: boolean
  /** A date has none, and neither has a time that is meant locally. */
  zone?: Zone
}

export const midnightOf = (wallMs: WallMs): WallMs => Math.floor(wallMs / DAY_MS) * DAY_MS

/** As `YYYYMMDDTHHMMSS`. */
export const compact = (wallMs: WallMs): string => new Date(wallMs).toISOString().replace(/[-:]|\..*/g, '')

/** Undefined if it is none, as the 32nd of a month is. */
export function timeOf(text: string, zone?: Zone): Time | undefined {
  const local = text.trim().replace(/Z$/i, '')
  try {
    const wallMs = Temporal.Instant.from(`${local}${/T/i.test(local) ? '' : 'T00'}Z`).epochMilliseconds
    return { wallMs, isDate: !/T/i.test(local), zone: /T.*Z/i.test(text) ? UTC : zone }
  } catch {
    return undefined
  }
}

/** Every date or time in an event's properties of one name. */
export function timesOf(event: Lines, name: string, zoneNamed: (name: string) => Zone): Time[] {
  return propertiesOf(event, name).flatMap(({ parameters, value }) => {
    // Outlook leaves a colon in a zone's name unquoted, so the value starts after the last colon that a date follows.
    const [, restOfName, list = value] = /^(.*):(\d{8}[\dTZ,]*)$/.exec(value) ?? []
    const [, quoted, bare] =
      /;TZID=(?:"([^"]*)"|([^;]*))/i.exec(restOfName ? `${parameters}:${restOfName}` : parameters) ?? []
    const zoneName = (quoted ?? bare)?.trim()
    const surplus = /;VALUE=DATE(?:;|$)/i.test(parameters) ? /[T/].*/ : /\/.*/
    return (list.match(/[^,]+/g) ?? []).map((period) => {
      const text = period.replace(surplus, '')
      const time = timeOf(text, zoneName && /T[\d:]+$/i.test(text) ? zoneNamed(zoneName) : undefined)
      if (!time) throw new Error(`its ${name === 'DTSTART' ? 'start' : name} is no date`)
      return time
    })
  })
}
