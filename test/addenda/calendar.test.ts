import ical from 'node-ical'
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest'
import { HORIZON_MS, readCalendar } from '../../src/addenda/calendar/read.ts'
import { ics } from './support.ts'

const fromMs = Date.parse('2030-03-20T12:00:00Z')
const toMs = fromMs + HORIZON_MS
const read = (content: Buffer | string) => readCalendar(content, { fromMs, toMs, timeZone: 'Asia/Tokyo' })

/** An event in short, as `03-26 08:00 Title`. The time is in UTC, and an all-day event has none. */
const inShort = (start: string, title: string) => `${start.slice(5, 16).replace('T', ' ')} ${title}`.trim()

async function ours(content: Buffer | string) {
  const { events, faults } = await read(content)
  return [...events.map(({ start, title }) => inShort(start, title)), ...faults].join(', ')
}

/** What node-ical makes of a calendar by itself, used as its README says. */
function theLibrarys(text: string) {
  try {
    return Object.values(ical.sync.parseICS(text))
      .flatMap((event) =>
        event?.type === 'VEVENT'
          ? ical.expandRecurringEvent(event, { from: new Date(fromMs), to: new Date(toMs) })
          : [],
      )
      .map(({ start, isFullDay, summary }) =>
        inShort(start.toISOString().slice(0, isFullDay ? 10 : 16), String(summary)),
      )
      .join(', ')
  } catch {
    return 'it throws'
  }
}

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
const defined = (name: string) => withZone(name, twoTuesdays(`"${name}"`))
const IN_BERLIN = '03-26 08:00, 04-02 07:00'
const WEEKLY = 'UID:a|DTSTART;TZID=Europe/Berlin:20300326T090000|RRULE:FREQ=WEEKLY;COUNT=2'
const ONCE = 'DTSTART:20300325T090000Z'

test.each([
  ['a Windows zone across a clock change', twoTuesdays('W. Europe Standard Time'), IN_BERLIN],
  ["a Windows zone's label", twoTuesdays('"(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna"'), IN_BERLIN],
  ["the definition of Outlook's own zone", defined('Customized Time Zone'), IN_BERLIN],
  ["the definition of Exchange's own zone", defined('tzone://Microsoft/Custom'), IN_BERLIN],
  ['an offset for a zone', twoTuesdays('GMT+0530'), '03-26 03:30, 04-02 03:30'],
  [
    'excluded and moved occurrences',
    ics(
      'UID:a|DTSTART:20300321T090000Z|RRULE:FREQ=DAILY;COUNT=3|EXDATE:20300322T090000Z|SUMMARY:Run\\, swim',
      'UID:a|RECURRENCE-ID:20300323T090000Z|DTSTART:20300401T100000Z',
    ),
    '03-21 09:00 Run, swim, 04-01 10:00 Run, swim',
  ],
  ["today's birthday", ics('UID:a|DTSTART;VALUE=DATE:19600320|RRULE:FREQ=YEARLY'), '03-20'],
  ['an excluded time in another zone', ics(`${WEEKLY}|EXDATE;TZID=America/New_York:20300326T040000`), '04-02 07:00'],
  [
    'an all-day occurrence that is moved by its local midnight',
    ics(
      'UID:a|DTSTART;VALUE=DATE:20300326|RRULE:FREQ=WEEKLY;COUNT=2',
      'UID:a|RECURRENCE-ID;TZID=W. Europe Standard Time:20300402T000000|DTSTART;VALUE=DATE:20300404',
    ),
    '03-26, 04-04',
  ],
  [
    'the latest version of an event',
    ics('UID:a|SEQUENCE:2|DTSTART;VALUE=DATE:20300327', 'UID:a|SEQUENCE:1|DTSTART;VALUE=DATE:20300325'),
    '03-27',
  ],
  ['a series that ends before it starts', ics('DTSTART:20300322T090000Z|RRULE:FREQ=DAILY;UNTIL=20300321T235959Z'), ''],
  [
    'a series that ends on a date',
    ics('DTSTART;TZID=America/Denver:20300322T200000|RRULE:FREQ=DAILY;UNTIL=20300323'),
    '03-23 02:00, 03-24 02:00',
  ],
  [
    'a rule that begins with its end',
    ics(`${ONCE}|RRULE:UNTIL=20300326T090000Z;FREQ=DAILY`),
    '03-25 09:00, 03-26 09:00',
  ],
])('reads %s', async (_, calendar, events) => expect(await ours(calendar)).toBe(events))

/** The reasons for our own code, by the file that holds it: a calendar, what it means, and what the library says. */
const MISREAD: Record<string, [what: string, calendar: string, right: string, wrong: string][]> = {
  'series.ts': [
    [
      'names in lower case',
      ics(`${ONCE}|SUMMARY:tea`).replace(/^\w+/gm, (name) => name.toLowerCase()),
      '03-25 09:00 tea',
      '',
    ],
    ['lines that end in CR', ics(ONCE).replaceAll('\r\n', '\r'), '03-25 09:00', ''],
    ['spaces at the ends of lines', ics(ONCE).replaceAll('\r\n', ' \r\n'), '03-25 09:00', ''],
    [
      'a title with quotes at its ends',
      ics(`${ONCE}|SUMMARY:"Dune" or "Emma"`),
      '03-25 09:00 "Dune" or "Emma"',
      '03-25 09:00 Dune" or "Emma',
    ],
    ['a title with a line separator', ics(`${ONCE}|SUMMARY:Tea\u2028time`), '03-25 09:00 Tea\u2028time', '03-25 09:00'],
    ['an empty parameter', ics(`${ONCE}|SUMMARY;LANGUAGE=:Tea`), '03-25 09:00 Tea', '03-25 09:00'],
    [
      'the neighbour of an event with two ends',
      ics(`${ONCE}|DTEND:20300326|DTEND:20300327`, 'DTSTART:20300328'),
      '03-25 09:00, 03-28',
      'it throws',
    ],
    [
      'an event after an alarm that never ends',
      ics('UID:a|DTSTART;VALUE=DATE:20300325|BEGIN:VALARM|STATUS:CANCELLED', 'UID:b|DTSTART;VALUE=DATE:20300326'),
      '03-25, 03-26',
      '03-26',
    ],
    ['two calendars in one file', `${ics(ONCE)}\r\n${ics('DTSTART:20300328')}`, '03-25 09:00, 03-28', '03-28'],
  ],
  'times.ts': [
    ['a time with dashes', ics('DTSTART;TZID=Europe/Berlin:2030-03-26T09:00:00'), '03-26 08:00', '03-26 09:00'],
    [
      "a colon in a zone's name",
      twoTuesdays('(UTC+01:00) Amsterdam, Berlin, Bern, Rome, Stockholm, Vienna'),
      IN_BERLIN,
      'it throws',
    ],
    [
      'the 32nd of a month',
      ics('DTSTART:20300332T090000Z'),
      'event 1 was left out: its start is no date',
      '04-01 09:00',
    ],
    [
      'an exception that is no date',
      ics(`${WEEKLY}|EXDATE:Easter`),
      'event 1 was left out: its EXDATE is no date',
      '03-26 08:00, 04-02 07:00',
    ],
  ],
  'zones.ts': [
    ['the definition of a zone with any name', defined('Mitteleuropa'), IN_BERLIN, '03-26 09:00, 04-02 09:00'],
    ['the definition of a zone with an ambiguous name', defined('IST'), IN_BERLIN, 'it throws'],
    ['the definition of a zone that is named like an offset', defined('EST'), IN_BERLIN, '03-26 14:00, 04-02 14:00'],
    [
      'the definition of a zone with a label',
      defined('(UTC+01:00) Here, there'),
      IN_BERLIN,
      '03-26 08:00, 04-02 08:00',
    ],
    [
      "Thunderbird's name for a zone",
      twoTuesdays('/mozilla.org/20050126_1/Europe/Berlin'),
      IN_BERLIN,
      '03-26 09:00, 04-02 09:00',
    ],
    [
      "an older Windows' label",
      twoTuesdays('"(GMT-05:00) Eastern Time (US & Canada)"'),
      '03-26 13:00, 04-02 13:00',
      '03-26 14:00, 04-02 14:00',
    ],
    ['a bare offset for a zone', twoTuesdays('+0530'), '03-26 03:30, 04-02 03:30', '03-26 09:00, 04-02 09:00'],
    [
      'an unknown zone',
      twoTuesdays('Mars/Base'),
      `event 1 was left out: its time zone "Mars/Base" is unknown, and the calendar doesn't define it`,
      '03-26 09:00, 04-02 09:00',
    ],
  ],
  'library.ts': [
    [
      "Outlook's own zone without a definition",
      twoTuesdays('Customized Time Zone'),
      `event 1 was left out: its time zone "Customized Time Zone" is unknown, and the calendar doesn't define it`,
      '03-26 09:00, 04-02 09:00',
    ],
    [
      'spaces in a rule',
      ics('DTSTART;VALUE=DATE:20300325|RRULE:FREQ=WEEKLY;BYDAY=MO, WE;COUNT=3'),
      '03-25, 03-27, 04-01',
      '03-25, 04-01, 04-08, 04-15',
    ],
    [
      'a start that is off its rule, and counts',
      ics('DTSTART;VALUE=DATE:20300322|RRULE:FREQ=WEEKLY;BYDAY=MO,WE;COUNT=3'),
      '03-22, 03-25, 03-27',
      '03-25, 03-27, 04-01',
    ],
    ['a count of one', ics('DTSTART;VALUE=DATE:20300322|RRULE:FREQ=WEEKLY;BYDAY=MO;COUNT=1'), '03-22', '03-25'],
    [
      'a time that the clocks skip',
      ics('DTSTART;TZID=Europe/Berlin:20300330T023000|RRULE:FREQ=DAILY;COUNT=3'),
      '03-30 01:30, 03-31 01:30, 04-01 00:30',
      '03-30 01:30, 04-01 00:30, 04-02 00:30',
    ],
    [
      'a series that starts at a time that the clocks skip',
      ics('DTSTART;TZID=Europe/Berlin:20300331T023000|RRULE:FREQ=DAILY;COUNT=2'),
      '03-31 01:30, 04-01 00:30',
      '03-31 01:30, 04-01 01:30',
    ],
    [
      'a rule that is none',
      ics(`${ONCE}|RRULE:FREQ=FORTNIGHTLY`),
      'event 1 was left out: its recurrence rule is not valid',
      '03-25 09:00',
    ],
  ],
  'occurrences.ts': [
    ['extra dates', ics('UID:a|DTSTART:20290101T090000Z|RDATE:20300325T090000Z,20310101T090000Z'), '03-25 09:00', ''],
    [
      'two rules',
      ics(`${ONCE}|RRULE:FREQ=DAILY;COUNT=2|RRULE:FREQ=WEEKLY;COUNT=2`),
      '03-25 09:00, 03-26 09:00, 04-01 09:00',
      '03-25 09:00, 04-01 09:00',
    ],
    [
      'a rule that excludes',
      ics(`${WEEKLY}|EXRULE:FREQ=MONTHLY;BYMONTHDAY=2`),
      '03-26 08:00',
      '03-26 08:00, 04-02 07:00',
    ],
    [
      'an excluded date in a series of evenings',
      ics('DTSTART;TZID=America/Denver:20300322T200000|RRULE:FREQ=DAILY;COUNT=2|EXDATE;VALUE=DATE:20300323'),
      '03-23 02:00',
      '03-24 02:00',
    ],
    [
      'an excluded time without a zone',
      ics(`${WEEKLY}|EXDATE:20300326T090000`),
      '04-02 07:00',
      '03-26 08:00, 04-02 07:00',
    ],
    [
      'an occurrence that is moved by its date',
      ics(WEEKLY, 'UID:a|RECURRENCE-ID;VALUE=DATE:20300402|DTSTART:20300403T070000Z'),
      '03-26 08:00, 04-03 07:00',
      '03-26 08:00, 04-02 07:00, 04-03 07:00',
    ],
    [
      'a change to this and all later occurrences',
      ics(WEEKLY, 'UID:a|RECURRENCE-ID;RANGE=THISANDFUTURE:20300326T080000Z|DTSTART:20300326T100000Z'),
      '03-26 10:00, 04-02 09:00',
      '03-26 10:00, 04-02 07:00',
    ],
    [
      'an invitation to two occurrences',
      ics(
        `UID:a|RECURRENCE-ID:20300101T090000Z|${ONCE}`,
        'UID:a|RECURRENCE-ID:20300102T090000Z|DTSTART:20300326T090000Z',
      ),
      '03-25 09:00, 03-26 09:00',
      '03-25 09:00',
    ],
    ['two events with one UID', ics(`UID:a|${ONCE}`, 'UID:a|DTSTART:20300328'), '03-25 09:00, 03-28', '03-28'],
    [
      'a cancelled occurrence',
      ics(WEEKLY, 'UID:a|RECURRENCE-ID:20300402T070000Z|DTSTART:20300402T070000Z|STATUS:CANCELLED'),
      '03-26 08:00',
      '03-26 08:00, 04-02 07:00',
    ],
    [
      'a cancelled series with a moved occurrence',
      ics(
        `${WEEKLY}|STATUS:CANCELLED`,
        'UID:a|RECURRENCE-ID:20300402T070000Z|DTSTART:20300403T070000Z|STATUS:CONFIRMED',
      ),
      '',
      '03-26 08:00, 04-03 07:00',
    ],
    [
      "Exchange's end of an all-day series, its last midnight in UTC",
      withZone('W. Europe Standard Time', ics('DTSTART;VALUE=DATE:20300326|RRULE:FREQ=WEEKLY;UNTIL=20300401T220000Z')),
      '03-26, 04-02',
      '03-26',
    ],
  ],
  'expand.ts': [
    ['a time without a zone', ics('DTSTART:20300325T090000'), '03-25 00:00', '03-25 09:00'],
    [
      "a time in the calendar's own zone",
      ics('DTSTART:20300325T090000').replace('\r\n', '\r\nX-WR-TIMEZONE:Europe/Berlin\r\n'),
      '03-25 08:00',
      '03-25 09:00',
    ],
    [
      'an occurrence that becomes all-day',
      ics(WEEKLY, 'UID:a|RECURRENCE-ID:20300402T070000Z|DTSTART;VALUE=DATE:20300403'),
      '03-26 08:00, 04-03',
      '03-26 08:00, 04-03 00:00',
    ],
    [
      "Outlook's flag for all day",
      ics('DTSTART;TZID=Europe/Berlin:20300325T000000|X-MICROSOFT-CDO-ALLDAYEVENT:TRUE'),
      '03-25',
      '03-24 23:00',
    ],
  ],
}

describe.each(Object.entries(MISREAD))('%s', (file, cases) => {
  beforeEach(() => {
    // Where the library knows no zone it takes the host's, and warns.
    vi.stubEnv('TZ', 'UTC')
    const warn = vi.spyOn(console, 'warn').mockReturnValue()
    return () => {
      warn.mockRestore()
      vi.unstubAllEnvs()
    }
  })

  test.each(cases)('reads %s, which the library alone gets wrong', async (_, calendar, right, wrong) => {
    expect(await ours(calendar)).toBe(right)
    expect(wrong).not.toBe(right)
    expect(theLibrarys(calendar), `node-ical has changed: see whether ${file} still needs to do this`).toBe(wrong)
  })
})

test.each([
  ['SUMMARY:Some day', 'its start is missing'],
  [`${ONCE}|RRULE:COUNT=2`, 'its recurrence rule is not valid'],
  [`${ONCE}|RRULE:UNTIL=20300401`, 'its recurrence rule is not valid'],
  [`${ONCE}|RRULE:FREQ=DAILY;UNTIL=soon`, 'its recurrence rule is not valid'],
])('leaves out %s with its cause, and nothing on the console', async (event, cause) => {
  const warn = vi.spyOn(console, 'warn')
  onTestFinished(() => warn.mockRestore())
  expect(await read(ics(event))).toEqual({ events: [], faults: [expect.stringContaining(cause)] })
  expect(warn).not.toHaveBeenCalled()
})

describe('encodings', () => {
  const titled = (title: string) => ics(`${ONCE}|SUMMARY:${title}`, 'DTSTART:20300328|SUMMARY:Tea')
  const inUtf16 = (text: string) => Buffer.from(text, 'utf16le')

  test.each([
    ['UTF-8 with a mark', Buffer.from(`\uFEFF${titled('Café')}`)],
    ['UTF-8 folded inside a character', Buffer.from(titled('Caf\xC3\r\n \xA9'), 'latin1')],
    ['UTF-16', inUtf16(`\uFEFF${titled('Caf\r\n é')}`)],
    ['big-endian UTF-16', inUtf16(`\uFEFF${titled('Café')}`).swap16()],
  ])('reads %s', async (_, bytes) => expect(await ours(bytes)).toBe('03-25 09:00 Café, 03-28 Tea'))

  test('text in Windows-1252 costs only its own event, and the fault says what to do', async () => {
    expect(await ours(Buffer.from(titled('Café'), 'latin1'))).toMatch(
      /^03-28 Tea, event 1 was left out: line 4 .* Windows-1252 .* save the file again with the encoding UTF-8$/,
    )
  })

  test('UTF-16 without a mark is refused with its cause', async () => {
    await expect(read(inUtf16(titled('Café')))).rejects.toThrow('UTF-16 without a byte order mark')
  })

  test('a replacement character that was really written is kept', async () => {
    expect(await ours(titled('Caf\uFFFD'))).toBe('03-25 09:00 Caf\uFFFD, 03-28 Tea')
  })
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
  await expect(read(`${ics()}\nBEGIN:VCALENDAR\nBEGIN:VEVENT`)).rejects.toThrow('cut off')
})
