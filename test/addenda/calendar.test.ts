import { expect, test } from 'vitest'
import { HORIZON_MS, readCalendar } from '../../src/addenda/calendar/read.ts'
import { ics } from './support.ts'

const fromMs = Date.parse('2030-03-20T12:00:00Z')
const read = (text: string) => readCalendar(text, { fromMs, toMs: fromMs + HORIZON_MS, timeZone: 'Asia/Tokyo' })

test.each([
  [
    'a Windows zone across a clock change',
    ['UID:a|DTSTART;TZID=W. Europe Standard Time:20300326T090000|RRULE:FREQ=WEEKLY;COUNT=2'],
    ['2030-03-26T08:00:00.000Z', '2030-04-02T07:00:00.000Z'],
  ],
  [
    'excluded, moved and cancelled occurrences',
    [
      'UID:a|DTSTART:20300321T090000Z|RRULE:FREQ=DAILY;COUNT=4|EXDATE:20300322T090000Z',
      'UID:a|RECURRENCE-ID:20300323T090000Z|DTSTART:20300401T100000Z',
      'UID:a|RECURRENCE-ID:20300324T090000Z|DTSTART:20300324T090000Z|STATUS:CANCELLED',
    ],
    ['2030-03-21T09:00:00.000Z', '2030-04-01T10:00:00.000Z'],
  ],
  ["today's birthday", ['UID:a|DTSTART;VALUE=DATE:19600320|RRULE:FREQ=YEARLY'], ['2030-03-20']],
  ['a time without a zone', ['DTSTART:20300325T090000'], ['2030-03-25T00:00:00.000Z']],
  [
    'extra dates',
    ['UID:a|DTSTART:20290101T090000Z|RDATE:20300325T090000Z,20310101T090000Z'],
    ['2030-03-25T09:00:00.000Z'],
  ],
])('reads %s', async (_, events, starts) => {
  const reading = await read(ics(...events))
  expect({ starts: reading.events.map(({ start }) => start), faults: reading.faults }).toEqual({ starts, faults: [] })
})

test('an endless rule or a bad date costs only its own event', async () => {
  const { events, faults } = await read(
    ics('UID:a|DTSTART:20000101T000000Z|RRULE:FREQ=SECONDLY', 'UID:b|DTSTART:soon', 'UID:c|DTSTART:20300325T090000Z'),
  )
  expect(events.map(({ id }) => id)).toEqual(['c'])
  expect(faults).toEqual([expect.stringMatching(/^event 1 .*recur/), expect.stringMatching(/^event 2 .*no date/)])
})

test('a page or half a file is refused with its cause', async () => {
  await expect(read('<html>Sign in</html>')).rejects.toThrow('not an ICS file')
  await expect(read('BEGIN:VCALENDAR\nBEGIN:VEVENT')).rejects.toThrow('cut off')
})
