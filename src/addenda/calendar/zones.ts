import { Temporal } from 'temporal-polyfill'
import { DAY_MS, MINUTE_MS } from '../../core/time.ts'
import { ianaNameOf, timesOfRule } from './library.ts'
import { type Lines, propertiesOf, propertyOf, untilOf } from './series.ts'
import { timeOf, type WallMs, type Zone } from './times.ts'

function ianaZone(name: string): Zone | undefined {
  const zone: Zone = (wallMs) =>
    Temporal.PlainDateTime.from(new Date(wallMs).toISOString().slice(0, -1)).toZonedDateTime(name).epochMilliseconds
  try {
    zone(0)
    return zone
  } catch {
    return undefined
  }
}

/** Thunderbird and Evolution put a prefix before the name, as in "/mozilla.org/20050126_1/Europe/Berlin". */
function namesFor(name: string): string[] {
  const parts = name.split('/')
  const names = [name, ianaNameOf(name), ...[3, 2, 1].map((count) => parts.slice(-count).join('/'))]
  return names.filter((one) => /^[a-z][\w+/-]*$/i.test(one))
}

const firstZone = (names: string[]): Zone | undefined => names.map(ianaZone).find(Boolean)

/** "EST" or "Etc/GMT+5" names no place, and says nothing of summer time. */
const isPlace = (name: string): boolean => name.includes('/') && !/^Etc\//i.test(name)

function readOffset(text = ''): number | undefined {
  const [, sign, hours, minutes = 0] =
    /^\(?(?:UTC|GMT)? ?([+-])(\d\d?)(?:[:.]?(\d\d))?(?:\d\d)?(?:\)|$)/.exec(text) ?? []
  return sign === undefined ? undefined : (sign === '-' ? -1 : 1) * (Number(hours) * 60 + Number(minutes)) * MINUTE_MS
}

function changesOf(part: Lines, lastMs: WallMs): { wallMs: WallMs; offsetMs: number }[] {
  const start = timeOf(propertyOf(part, 'DTSTART') ?? '')
  const offsetMs = readOffset(propertyOf(part, 'TZOFFSETTO'))
  if (!start || offsetMs === undefined) return []
  const ruled = propertiesOf(part, 'RRULE').flatMap(({ value }) => {
    // Changes are months apart, so a day's grace stands in for the zone of UNTIL.
    const untilMs = (timeOf(untilOf(value) ?? '')?.wallMs ?? lastMs) + DAY_MS
    return timesOfRule(value, start.wallMs, start.wallMs, Math.min(untilMs, lastMs))
  })
  const listed = propertiesOf(part, 'RDATE')
    .flatMap(({ value }) => value.split(','))
    .flatMap((text) => timeOf(text)?.wallMs ?? [])
  return [start.wallMs, ...ruled, ...listed].map((wallMs) => ({ wallMs, offsetMs }))
}

function definedZone(parts: Lines[], lastMs: WallMs): Zone | undefined {
  const changes = parts.flatMap((part) => changesOf(part, lastMs)).sort((a, b) => a.wallMs - b.wallMs)
  const [first] = changes
  return first && ((wallMs) => wallMs - (changes.findLast((change) => change.wallMs <= wallMs) ?? first).offsetMs)
}

function fixedZone(name: string): Zone | undefined {
  const offsetMs = readOffset(name)
  return offsetMs === undefined ? undefined : (wallMs) => wallMs - offsetMs
}

/** The zones of one calendar. The name of a place outranks its definition, which may be years old. */
export class Zones {
  readonly #definitions: Map<string, Lines[]>
  readonly #lastMs: WallMs
  readonly #found = new Map<string, Zone | undefined>()

  /** Definitions are followed up to `lastMs`. */
  constructor(definitions: Map<string, Lines[]>, lastMs: WallMs) {
    this.#definitions = definitions
    this.#lastMs = lastMs
  }

  readonly named = (name: string): Zone => {
    const zone = this.#find(name)
    if (!zone) throw new Error(`its time zone "${name.slice(0, 80)}" is unknown, and the calendar doesn't define it`)
    return zone
  }

  defined(): Zone[] {
    return [...this.#definitions.keys()].flatMap((name) => this.#find(name) ?? [])
  }

  #find(name: string): Zone | undefined {
    if (!this.#found.has(name)) {
      const names = namesFor(name)
      const zone =
        firstZone(names.filter(isPlace)) ??
        definedZone(this.#definitions.get(name) ?? [], this.#lastMs) ??
        firstZone(names) ??
        fixedZone(name)
      this.#found.set(name, zone)
    }
    return this.#found.get(name)
  }
}
