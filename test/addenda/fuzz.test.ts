import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readCalendar } from '../../src/addenda/calendar/read.ts'
import { readNoteFields } from '../../src/addenda/extension/notes.ts'
import { askWith } from '../../src/addenda/model/ask.ts'
import { replay } from '../../src/addenda/replay.ts'
import { readTime } from '../../src/addenda/time.ts'
import { parseConfig } from '../../src/config/index.ts'
import { TurnwiseError } from '../../src/core/errors.ts'
import { virtualClock } from '../../src/testing/index.ts'
import { DRAFT, finding, ics, modelNaming } from './support.ts'

const mix = (pieces: string[], separator = '') =>
  fc
    .array(fc.oneof({ weight: 5, arbitrary: fc.constantFrom(...pieces) }, fc.string({ unit: 'binary', maxLength: 3 })))
    .map((parts) => parts.join(separator))

test('a note is read or refused, and a time that it accepts can be used', async () => {
  const pieces = [
    '"',
    '“',
    '”',
    "'",
    ':',
    ',',
    '[',
    ']',
    '}',
    '\\',
    'title',
    '__proto__',
    'signals:',
    'next_check_in:2030-01-31',
    'T09:00',
    'Z',
    '+01:00',
    'null',
  ]
  await fc.assert(
    fc.property(mix(pieces), (body) => {
      try {
        const { next_check_in: time } = readNoteFields(`{${body}}`)
        if (time) expect(readTime(time, 'UTC')).toBeGreaterThan(0)
      } catch (error) {
        expect(error).toBeInstanceOf(TurnwiseError)
      }
    }),
    { numRuns: 2000 },
  )
})

test('any title that JSON can carry arrives as it was written', async () => {
  const title = mix(['"', "'", '“', '”', '\\', ',', ':', '}', 'a'], '').map(
    (text) => `a${text.replace(/\s/g, '').toWellFormed()}`,
  )
  await fc.assert(
    fc.property(title, (text) => {
      fc.pre(!/\p{Cc}/u.test(text))
      expect(readNoteFields(JSON.stringify({ title: text, state: 'open' }))).toEqual({ title: text, state: 'open' })
    }),
    { numRuns: 1000 },
  )
})

test('a garbled event never costs its neighbour', async () => {
  const lines = [
    'DTSTART:20300102T090000Z',
    'DTSTART;TZID="a:b":20300102T990000',
    'RRULE:FREQ=DAILY;COUNT=2',
    'RDATE:x',
    'EXDATE:',
    'RECURRENCE-ID:1',
    'SUMMARY;A=b:c',
  ]
  const span = { fromMs: Date.parse('2030-01-01'), toMs: Date.parse('2030-01-31'), timeZone: 'UTC' }
  await fc.assert(
    fc.asyncProperty(mix(lines, '|'), async (event) => {
      const { events } = await readCalendar(ics(`UID:bad|${event}`, 'UID:good|DTSTART:20300105T090000Z'), span)
      expect(events.map(({ id }) => id)).toContain('good')
    }),
  )
})

test('whatever a model writes, no reply breaks the format', async () => {
  const pieces = [
    'I need to send the draft',
    '#',
    '---',
    '1.',
    '🎉',
    '+',
    'constructor',
    '?',
    '.',
    '*',
    '`',
    '<b>',
    '[a](b)',
    '➕',
    '\n',
    '|',
    '\\',
  ]
  const config = parseConfig({ timeZone: 'Australia/Lord_Howe' })
  await fc.assert(
    fc.asyncProperty(mix(pieces, ' '), async (text) => {
      const turns = [DRAFT, 'Fine.', 'Hello', 'Hi.'].map((line, index) => ({
        at: index * 1e7,
        role: index % 2 ? 'assistant' : 'user',
        text: line,
      }))
      const ask = askWith(modelNaming(finding({ text, quote: `due on Friday` })).consult, virtualClock(), 1000)
      expect(await replay([{ id: 'a', turns }], config, { ask })).toMatchObject({ replies: 2, calls: 1, violations: 0 })
    }),
  )
})
