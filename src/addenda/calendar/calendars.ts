import { causeOf } from '../../core/errors.ts'
import { DAY_MS } from '../../core/time.ts'
import { withinTime } from '../../runtime/clock.ts'
import type { PluginHost } from '../../runtime/plugins/plugin.ts'
import type { CalendarEvent } from './expand.ts'
import { HORIZON_MS, readCalendar } from './read.ts'
import { loadSource, nameOfSource } from './source.ts'

/** How long a reply waits for a reading that is under way. After that it makes do with the last one. */
const PATIENCE_MS = 1500

/** The configured calendars, read in the background. One that is down keeps its last events. */
export class Calendars {
  readonly #host: PluginHost
  readonly #closing = new AbortController()
  readonly #events: CalendarEvent[][] = []
  #readMs = Number.NEGATIVE_INFINITY
  #reading: Promise<unknown> | undefined
  #patience: Promise<unknown> = Promise.resolve()

  constructor(host: PluginHost) {
    this.#host = host
  }

  refresh(): void {
    const { config, clock } = this.#host
    const { calendars, calendarRefreshMs } = config.addenda
    if (calendars.length === 0 || this.#reading || clock.now() - this.#readMs < calendarRefreshMs) return
    this.#readMs = clock.now()
    this.#reading = Promise.all(calendars.map((source, index) => this.#read(source, index))).finally(() => {
      this.#reading = undefined
    })
    this.#patience = withinTime(clock, PATIENCE_MS, this.#reading).catch(() => undefined)
  }

  /** The events of the next 30 days, the soonest first. */
  async upcoming(): Promise<CalendarEvent[]> {
    this.refresh()
    await this.#patience
    const nowMs = this.#host.clock.now()
    return this.#events
      .flat()
      .filter(({ startMs, allDay }) => startMs + (allDay ? DAY_MS : 0) > nowMs)
      .sort((a, b) => a.startMs - b.startMs)
  }

  async close(): Promise<void> {
    this.#closing.abort()
    await this.#patience
  }

  async #read(source: string, index: number): Promise<void> {
    const { config, clock, setProblem } = this.#host
    const report = (fault: string | undefined): void => {
      if (this.#closing.signal.aborted) return
      setProblem(`addenda.calendars[${index}]`, fault ? `The calendar ${nameOfSource(source)} ${fault}.` : null)
    }
    try {
      const ics = await loadSource(source, config.dir, this.#closing.signal)
      const fromMs = clock.now()
      const { events, faults } = await readCalendar(ics, {
        fromMs,
        toMs: fromMs + HORIZON_MS,
        timeZone: config.timeZone,
      })
      this.#events[index] = events
      const others = faults.length > 1 ? `. \`turnwise addenda calendar\` lists all ${faults.length} faults` : ''
      report(faults[0] && `was read in part: ${faults[0]}${others}`)
    } catch (error) {
      report(`could not be read: ${causeOf(error)}`)
    }
  }
}
