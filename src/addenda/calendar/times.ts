import { DAY_MS } from '../../core/time.ts'
import { type Lines, type Property, propertiesOf } from './lines.ts'
import { midnightOf, readWritten, type WallMs, type Written } from './wall-time.ts'
import { UTC, type Zone, type Zones } from './zones.ts'

export interface Time extends Written {
  /** A date has none, and neither has a time that is meant locally. */
  zone?: Zone
}

export function timeOf(text: string, zone?: Zone): Time | undefined {
  const written = readWritten(text)
  return written && { ...written, zone: written.isUtc ? UTC : zone }
}

function timesIn({ parameters, value }: Property, zones: Zones): (Time | undefined)[] {
  // Outlook leaves a colon in a zone's name unquoted, so the value starts after the last colon that a date follows.
  const [, restOfName, list = value] = /^(.*):(\d{8}[\dTZ,]*)$/.exec(value) ?? []
  const [, quoted, bare] =
    /;TZID=(?:"([^"]*)"|([^;]*))/i.exec(restOfName ? `${parameters}:${restOfName}` : parameters) ?? []
  const name = (quoted ?? bare)?.trim()
  const isDate = /;VALUE=DATE(?:;|$)/i.test(parameters)
  return list
    .split(',')
    .filter(Boolean)
    .map((period) => period.replace(isDate ? /[T/].*/ : /\/.*/, ''))
    .map((text) => timeOf(text, name && /T[\d:]+$/i.test(text) ? zones.named(name) : undefined))
}

/** Every date or time in an event's properties of one name. */
export function timesOf(event: Lines, name: string, zones: Zones): Time[] {
  return propertiesOf(event, name)
    .flatMap((property) => timesIn(property, zones))
    .map((time) => {
      if (!time) throw new Error(`its ${name === 'DTSTART' ? 'start' : name} is no date`)
      return time
    })
}

/** The day that a time stands for in an all-day series. Exchange writes it as its local midnight, in UTC. */
export function dayOf({ wallMs, isUtc }: Time, zones: Zones): WallMs {
  const day = midnightOf(wallMs)
  const isNextDay = isUtc && wallMs > day && zones.defined().some((zone) => zone(day + DAY_MS) === wallMs)
  return isNextDay ? day + DAY_MS : day
}
