import { expect, onTestFinished, test, vi } from 'vitest'
import { decodeCalendar } from '../../src/addenda/calendar/encoding.ts'
import { HORIZON_MS, readCalendar } from '../../src/addenda/calendar/read.ts'
import { ics } from './support.ts'

const fromMs = Date.parse('2030-03-20T12:00:00Z')
const read = (text: string) => readCalendar(text, { fromMs, toMs: fromMs + HORIZON_MS, timeZone: 'Asia/Tokyo' })
const startsIn = async (text: string) => (await read(text)).events.map(({ start }) => start)

/** Central European time, as Outlook defines it under any name. */
const withZone = (name: string, calendar: string) =>
  calendar.replace(
    'BEGIN:VEVENT',
    [
      `BEGIN:VTIMEZONE|TZID:${name.replaceAll(',', '\\,')}`,
      'BEGIN:STANDARD|DTSTART:16010101T030000|TZOFFSETTO:+0100|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=10|END:STANDARD',
      'BEGIN:DAYLIGHT|DTSTART:16010101T020000|TZOFFSETTO:+0200|RRULE:FREQ=YEARLY;BYDAY=-1SU;BYMONTH=3|END:DAYLIGHT',
      'END:VTIMEZONE|BEGIN:VEVENT',
    ]
      .join('|')
      .replaceAll('|', '\r\n'),
  )
const twoTuesdays = (zone: string) => ics(`DTSTART;TZID=${zone}:20300326T090000|RRULE:FREQ=WEEKLY;COUNT=2`)
const IN_BERLIN = ['2030-03-26T08:00:00.000Z', '2030-04-02T07:00:00.000Z']
const WEEKLY = 'UID:a|DTSTART;TZID=Europe/Berlin:20300326T090000|RRULE:FREQ=WEEKLY;COUNT=2'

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
  ['an excluded date in a series of times', [`${WEEKLY}|EXDATE;VALUE=DATE:20300326`], [IN_BERLIN[1]]],
  ['an excluded time in another zone', [`${WEEKLY}|EXDATE;TZID=America/New_York:20300326T040000`], [IN_BERLIN[1]]],
  ['an excluded time without a zone', [`${WEEKLY}|EXDATE:20300326T090000`], [IN_BERLIN[1]]],
  ['a rule that excludes', [`${WEEKLY}|EXRULE:FREQ=MONTHLY;BYMONTHDAY=2`], [IN_BERLIN[0]]],
  [
    'an all-day occurrence that is moved by its local midnight',
    [
      'UID:a|DTSTART;VALUE=DATE:20300326|RRULE:FREQ=WEEKLY;COUNT=2',
      'UID:a|RECURRENCE-ID;TZID=W. Europe Standard Time:20300402T000000|DTSTART;VALUE=DATE:20300404',
    ],
    ['2030-03-26', '2030-04-04'],
  ],
  [
    'an occurrence that becomes all-day',
    [WEEKLY, 'UID:a|RECURRENCE-ID:20300402T070000Z|DTSTART;VALUE=DATE:20300403'],
    [IN_BERLIN[0], '2030-04-03'],
  ],
  [
    'a change to this and all later occurrences',
    [WEEKLY, 'UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20300326T080000Z|DTSTART:20300326T100000Z'],
    ['2030-03-26T10:00:00.000Z', '2030-04-02T09:00:00.000Z'],
  ],
  [
    'an invitation to one occurrence',
    ['UID:a|RECURRENCE-ID:20300101T090000Z|DTSTART:20300325T090000Z'],
    ['2030-03-25T09:00:00.000Z'],
  ],
  [
    'the latest version of an event',
    ['UID:a|SEQUENCE:2|DTSTART;VALUE=DATE:20300327', 'UID:a|SEQUENCE:1|DTSTART;VALUE=DATE:20300325'],
    ['2030-03-27'],
  ],
  [
    'a cancelled series with a moved occurrence',
    [`${WEEKLY}|STATUS:CANCELLED`, 'UID:a|RECURRENCE-ID:20300402T070000Z|DTSTART:20300403T070000Z|STATUS:CONFIRMED'],
    [],
  ],
  [
    'a start that is off its rule, and counts',
    ['DTSTART;VALUE=DATE:20300322|RRULE:FREQ=WEEKLY;BYDAY=MO, WE;COUNT=3'],
    ['2030-03-22', '2030-03-25', '2030-03-27'],
  ],
  ['a count of one', ['DTSTART;VALUE=DATE:20300322|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=1'], ['2030-03-22']],
  ['a series that ends before it starts', ['DTSTART:20300322T090000Z|RRULE:FREQ=DAILY;UNTIL=20300321T235959Z'], []],
  [
    'a series that ends on a date',
    ['DTSTART;TZID=America/Denver:20300322T200000|RRULE:FREQ=DAILY;UNTIL=20300323'],
    ['2030-03-23T02:00:00.000Z', '2030-03-24T02:00:00.000Z'],
  ],
  [
    'a time that the clocks skip',
    ['DTSTART;TZID=Europe/Berlin:20300330T023000|RRULE:FREQ=DAILY;COUNT=3'],
    ['2030-03-30T01:30:00.000Z', '2030-03-31T01:30:00.000Z', '2030-04-01T00:30:00.000Z'],
  ],
  [
    "Outlook's flag for all day",
    ['DTSTART;TZID=Europe/Berlin:20300325T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE'],
    ['2030-03-25'],
  ],
  [
    'an event after an alarm that never ends',
    ['UID:a|DTSTART;VALUE=DATE:20300325|BEGIN:VALARM|STATUS:CANCELLED', 'UID:b|DTSTART;VALUE=DATE:20300326'],
    ['2030-03-25', '2030-03-26'],
  ],
])('reads %s', async (_, events, starts) => {
  const reading = await read(ics(...events))
  expect({ starts: reading.events.map(({ start }) => start), faults: reading.faults }).toEqual({ starts, faults: [] })
})

test.each([
  'Customized Time Zone',
  'tzone://Microsoft/Custom',
  'Mitteleuropa',
  'IST',
  'EST',
  '(UTC+01:00) Here, there',
])('follows the definition of the zone %s', async (name) =>
  expect(await startsIn(withZone(name, twoTuesdays(`"${name}"`)))).toEqual(IN_BERLIN),
)

test.each([
  ['/mozilla.org/20050126_1/Europe/Berlin', IN_BERLIN],
  ['(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna', IN_BERLIN],
  ['(GMT-05:00) Eastern Time (US & Canada)', ['2030-03-26T13:00:00.000Z', '2030-04-02T13:00:00.000Z']],
  ['GMT+0530', ['2030-03-26T03:30:00.000Z', '2030-04-02T03:30:00.000Z']],
])('knows the zone %s without a definition', async (name, starts) => {
  expect(await startsIn(twoTuesdays(name))).toEqual(starts)
})

test("Exchange's end of an all-day series is its last day's midnight, in UTC", async () => {
  const calendar = ics('DTSTART;VALUE=DATE:20300326|RRULE:FREQ=WEEKLY;UNTIL=20300401T220000Z')
  expect(await startsIn(withZone('W. Europe Standard Time', calendar))).toEqual(['2030-03-26', '2030-04-02'])
})

test.each([
  ['DTSTART;TZID=Mars/Base:20300326T090000', 'its time zone "Mars/Base" is unknown'],
  ['DTSTART;TZID=Customized Time Zone:20300326T090000', 'its time zone "Customized Time Zone" is unknown'],
  ['DTSTART:20300332T090000Z', 'its start is no date'],
  ['SUMMARY:Some day', 'its start is missing'],
  ['DTSTART:20300326T090000Z|RRULE:FREQ=FORTNIGHTLY', 'its recurrence rule is not valid'],
  ['DTSTART:20300326T090000Z|RRULE:FREQ=DAILY;UNTIL=soon', 'its recurrence rule is not valid'],
  ['DTSTART:20300326T090000Z|RRULE:FREQ=DAILY|EXDATE:Easter', 'its EXDATE is no date'],
])('leaves out %s with its cause, and nothing on the console', async (event, cause) => {
  const warn = vi.spyOn(console, 'warn')
  onTestFinished(() => warn.mockRestore())
  expect(await read(ics(event))).toEqual({ events: [], faults: [expect.stringContaining(cause)] })
  expect(warn).not.toHaveBeenCalled()
})

test.each([
  ['UTF-8 with a mark', Buffer.from('\uFEFFCafé')],
  ['UTF-8 folded inside a character', Buffer.from('Caf\xC3\r\n \xA9', 'latin1')],
  ['UTF-16', Buffer.from('\uFEFFCafé', 'utf16le')],
  ['big-endian UTF-16', Buffer.from('\uFEFFCafé', 'utf16le').swap16()],
  ['the Western code page', Buffer.from('Café', 'latin1')],
])('decodes %s', (_, bytes) => expect(decodeCalendar(bytes)).toBe('Café'))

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
  await expect(read(`${ics()}\nBEGIN:VCALENDAR\nBEGIN:VEVENT`)).rejects.toThrow('cut off')
})
