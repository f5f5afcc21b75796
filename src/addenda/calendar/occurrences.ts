import { DAY_MS } from '../../core/time.ts'
import { countingStart, timesOfRule } from './library.ts'
import { changesLater, type Lines, propertiesOf, propertyOf, untilOf } from './series.ts'
import { midnightOf, type Time, timeOf, timesOf, UTC, type WallMs, type Zone } from './times.ts'
import type { Zones } from './zones.ts'

export interface Occurrence {
  start: Time
  /** Its own lines first, then those of its series. */
  lines: Lines
}

export interface Setting {
  zones: Zones
  /** The zone of times that name none. */
  localZone: () => Zone
  /** Wide enough for any zone. The caller cuts the occurrences to its span. */
  fromMs: WallMs
  toMs: WallMs
}

interface Change extends Occurrence {
  replaces: Time
}

const MOST_OCCURRENCES = 1000

const isCancelled = (event: Lines): boolean => propertyOf(event, 'STATUS')?.toUpperCase() === 'CANCELLED'
const sequenceOf = (event: Lines): number => Number(propertyOf(event, 'SEQUENCE')) || 0

/** A new start takes a new SEQUENCE, so events that share the highest are all meant. */
function latestOf(versions: Lines[]): Lines[] {
  const latest = versions.reduce((most, event) => Math.max(most, sequenceOf(event)), Number.NEGATIVE_INFINITY)
  const current = versions.filter((event) => sequenceOf(event) === latest)
  return [...new Map(current.map((event) => [propertyOf(event, 'DTSTART'), event])).values()]
}

function changesIn(events: Lines[], zones: Zones): Change[] {
  const versions = Map.groupBy(events, (event) => propertyOf(event, 'RECURRENCE-ID'))
  return [...versions.values()].flatMap(latestOf).flatMap((lines) => {
    const [replaces] = timesOf(lines, 'RECURRENCE-ID', zones.named)
    return replaces ? [{ replaces, start: timesOf(lines, 'DTSTART', zones.named)[0] ?? replaces, lines }] : []
  })
}

/** The day that a time stands for in an all-day series. Exchange writes it as its local midnight, in UTC. */
function dayOf({ wallMs, zone }: Time, zones: Zones): WallMs {
  const day = midnightOf(wallMs)
  const isNextDay = zone === UTC && wallMs > day && zones.defined().some((own) => own(day + DAY_MS) === wallMs)
  return isNextDay ? day + DAY_MS : day
}

/** Places times on the scale of a series, where an exception may be a date, or in another zone, or in none. */
function scaleOf(first: Time, { zones, localZone }: Setting) {
  const placeOf = (time: Time): number =>
    first.isDate ? dayOf(time, zones) : (time.zone ?? first.zone ?? localZone())(time.wallMs)
  return {
    /** Negative if the occurrence is before the mark. A date stands for its whole day. */
    compare: (start: Time, mark: Time): number =>
      mark.isDate ? midnightOf(start.wallMs) - mark.wallMs : placeOf(start) - placeOf(mark),
    isAmong(marks: Time[]): (start: Time) => boolean {
      const days = new Set(marks.filter(({ isDate }) => isDate).map(({ wallMs }) => wallMs))
      const places = new Set(marks.filter(({ isDate }) => !isDate).map(placeOf))
      return (start) => days.has(midnightOf(start.wallMs)) || (places.size > 0 && places.has(placeOf(start)))
    },
  }
}

const rulesOf = (event: Lines, name: string): string[] => propertiesOf(event, name).flatMap(({ value }) => value || [])

/** `withFirst` is for a rule that the event's own start belongs to, unless the rule has ended before it. */
function startsByRule(rule: string, first: Time, setting: Setting, withFirst: boolean): Time[] {
  const untilText = untilOf(rule)
  const until = untilText ? timeOf(untilText) : undefined
  if (untilText && !until) throw new Error('its recurrence rule is not valid')
  const toMs = until ? Math.min(setting.toMs, until.wallMs + DAY_MS) : setting.toMs
  const times = timesOfRule(withFirst ? countingStart(rule, first.wallMs) : rule, first.wallMs, setting.fromMs, toMs)
  if (times.length > MOST_OCCURRENCES) throw new Error(`it recurs over ${MOST_OCCURRENCES} times a month`)
  const { compare } = scaleOf(first, setting)
  return (withFirst ? [first.wallMs, ...times] : times)
    .map((wallMs) => ({ ...first, wallMs }))
    .filter((start) => !until || compare(start, until) <= 0)
}

function unchangedOf(event: Lines, changes: Change[], setting: Setting): Occurrence[] {
  const { zones, fromMs, toMs } = setting
  const [first] = timesOf(event, 'DTSTART', zones.named)
  if (!first) throw new Error('its start is missing')
  const { compare, isAmong } = scaleOf(first, setting)
  const moves = changes
    .filter(({ lines }) => changesLater(lines))
    .map((change) => ({ ...change, byMs: compare(change.start, change.replaces) }))
    .sort((a, b) => compare(a.replaces, b.replaces))
  const reachMs = Math.max(0, ...moves.map(({ byMs }) => Math.abs(byMs)))
  const reach = { ...setting, fromMs: fromMs - reachMs, toMs: toMs + reachMs }

  const rules = rulesOf(event, 'RRULE')
  const ruled = rules.length > 0 ? rules.flatMap((rule) => startsByRule(rule, first, reach, true)) : [first]
  const listed = timesOf(event, 'RDATE', zones.named).map((time) => ({ ...time, zone: time.zone ?? first.zone }))
  const isGone = isAmong([
    ...timesOf(event, 'EXDATE', zones.named),
    ...rulesOf(event, 'EXRULE').flatMap((rule) => startsByRule(rule, first, reach, false)),
    ...changes.map(({ replaces }) => replaces),
  ])
  return [...ruled, ...listed]
    .filter((start) => start.wallMs >= reach.fromMs && start.wallMs <= reach.toMs && !isGone(start))
    .map((start) => {
      const move = moves.findLast(({ replaces }) => compare(start, replaces) > 0)
      return move
        ? { start: { ...start, wallMs: start.wallMs + move.byMs }, lines: [...move.lines, ...event] }
        : { start, lines: event }
    })
}

/** The first start, those of the rules and the listed ones, without the excluded, and with the changed in their place. */
export function occurrencesOf(events: Lines[], setting: Setting): Occurrence[] {
  const originals = latestOf(events.filter((event) => !propertyOf(event, 'RECURRENCE-ID')))
  if (originals.length > 0 && originals.every(isCancelled)) return []
  const changes = changesIn(events, setting.zones)
  const changed = changes.map(({ start, lines }) => ({ start, lines: [...lines, ...(originals[0] ?? [])] }))
  return [...originals.flatMap((event) => unchangedOf(event, changes, setting)), ...changed].filter(
    ({ lines }) => !isCancelled(lines),
  )
}
