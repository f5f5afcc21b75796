import { setImmediate as nextTick } from 'node:timers/promises'
import { createContext, Script } from 'node:vm'
import { causeOf } from '../../core/errors.ts'
import { DAY_MS } from '../../core/time.ts'
import { decode, UNREADABLE } from '../../text-encoding.ts'
import type { CalendarEvent, Span } from './expand.ts'
import { splitCalendar } from './series.ts'

export const HORIZON_MS = 30 * DAY_MS

const SERIES_LIMIT_MS = 2000
const TOTAL_LIMIT_MS = 30_000
const FOLD_IN_CHARACTER = /\r?\n[ \t](?=[\x80-\xbf])/g

export interface CalendarReading {
  /** In the order of their starts. */
  events: CalendarEvent[]
  /** Why events were left out. They name no title, since a cause may be logged. */
  faults: string[]
}

const call = new Script('work()')
const context = createContext({ work: undefined })

/** A rule can loop without end, and only the engine can break into that. */
function withinCpuTime<Value>(work: () => Value): Value {
  // node-ical warns on the console of faults that are reported here, which would litter a JSON log at every refresh.
  const { warn } = console
  console.warn = () => undefined
  context.work = work
  try {
    return call.runInContext(context, { timeout: SERIES_LIMIT_MS })
  } catch (error) {
    throw /timed out|iterations/i.test(causeOf(error)) ? new Error('its recurrence rule has no end in reach') : error
  } finally {
    context.work = undefined
    console.warn = warn
  }
}

/** A long line may be folded inside a character of UTF-8. Zero bytes are UTF-16, whose folds fall between characters. */
const unfolded = (bytes: Buffer): Buffer =>
  bytes.includes(0) ? bytes : Buffer.from(bytes.toString('latin1').replace(FOLD_IN_CHARACTER, ''), 'latin1')

const isGarbled = ({ id, title, description }: CalendarEvent): boolean =>
  [id, title, description].some((text) => text.includes(UNREADABLE))

/** The events that start in the span. It throws if the content is no calendar. */
export async function readCalendar(ics: Buffer | string, span: Span): Promise<CalendarReading> {
  const { Expander } = await import('./expand.ts')
  const { text, doubt } = decode(unfolded(Buffer.from(ics)))
  if (doubt && text.includes('\0')) throw new Error(doubt)
  const calendar = splitCalendar(text)
  const expander = new Expander(calendar, span)
  const startedMs = performance.now()
  const reading: CalendarReading = { events: [], faults: [] }
  for (const series of calendar.series) {
    if (!expander.mayHaveEvents(series)) continue
    if (performance.now() - startedMs > TOTAL_LIMIT_MS)
      throw new Error(`it takes over ${TOTAL_LIMIT_MS / 1000} s to read`)
    await nextTick()
    try {
      const events = withinCpuTime(() => expander.eventsOf(series))
      if (doubt && events.some(isGarbled)) throw new Error(doubt)
      reading.events.push(...events)
    } catch (error) {
      reading.faults.push(`event ${series.number} was left out: ${causeOf(error)}`)
    }
  }
  reading.events.sort((a, b) => a.startMs - b.startMs)
  return reading
}
