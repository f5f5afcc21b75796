import { HORIZON_MS, readCalendar } from '../../addenda/calendar/read.ts'
import { loadSource, nameOfSource } from '../../addenda/calendar/source.ts'
import type { Config } from '../../config/index.ts'
import { causeOf } from '../../core/errors.ts'
import { plural } from '../terminal/layout.ts'
import { type DiagnosisResult, failed, ok, warning } from './finding.ts'

export function checkCalendars({ addenda, dir, timeZone }: Config): Promise<DiagnosisResult[]> {
  const fromMs = Date.now()
  return Promise.all(
    addenda.calendars.map(async (source) => {
      const name = `The calendar ${nameOfSource(source)}`
      try {
        const span = { fromMs, toMs: fromMs + HORIZON_MS, timeZone }
        const { events, faults } = await readCalendar(await loadSource(source, dir), span)
        const found = `${name} has ${plural(events.length, 'event')} in the next 30 days`
        return faults.length > 0 ? warning(`${found}, but ${faults.join('; ')}.`) : ok(`${found}.`)
      } catch (error) {
        return failed(`${name} cannot be read: ${causeOf(error)}. Check addenda.calendars.`)
      }
    }),
  )
}
