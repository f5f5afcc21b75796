import * as fc from 'fast-check'
import stringWidth from 'string-width'
import { expect, test } from 'vitest'
import { clip, wrap } from './layout.ts'
import { jsonLine, printable, verbatim } from './printable.ts'

const pieces = [
  '\x1b',
  '[',
  '31m',
  ']8;;',
  '\x07',
  '\x9b',
  '\r',
  '\n',
  '\b',
  '\x7f',
  '\u202e',
  '\t',
  ' ',
  'word',
  '漢',
  '👩‍💻',
]
const text = fc.array(fc.constantFrom(...pieces), { maxLength: 60 }).map((parts) => parts.join(''))
const ACTIVE = /[^\P{Cc}\n\t]|\u202e/u

test('no text keeps anything that a terminal acts on, and JSON keeps its value', async () => {
  await fc.assert(
    fc.property(text, (given) => {
      expect(printable(given) + verbatim(given) + jsonLine(given)).not.toMatch(ACTIVE)
      expect(JSON.parse(jsonLine(given))).toBe(given)
    }),
  )
})

test('colour codes are dropped from output, and shown in what is to be approved', () => {
  expect(printable('\x1b[31mred\x1b[0m\r\n')).toBe('red\n')
  expect(verbatim('ls\x1b[8m\rrm')).toBe('ls␛[8m␍rm')
})

test('wrapped and clipped rows fit their width, and wrapping loses nothing but space', async () => {
  await fc.assert(
    fc.property(text, fc.integer({ min: 10, max: 40 }), (given, width) => {
      const rows = wrap(printable(given), width, '› ')
      for (const row of [...rows, clip(rows.join(''), width)]) expect(stringWidth(row)).toBeLessThanOrEqual(width)
      expect(rows.join('').replace(/[\s›]/g, '')).toBe(printable(given).replace(/\s/g, ''))
    }),
  )
})
