import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { sizeOf, splitText } from './split.ts'

test('parts fit, hold whole characters, and join to the text', async () => {
  await fc.assert(
    fc.property(
      fc.string({ unit: 'grapheme', maxLength: 200, size: 'max' }),
      fc.integer({ min: 40, max: 200 }),
      (text, maxBytes) => {
        const parts = splitText(text, maxBytes)
        expect(parts.join('')).toBe(text)
        for (const part of parts) expect(part.isWellFormed() && sizeOf(part) <= maxBytes).toBe(true)
      },
    ),
  )
})

test.each([
  ['First one.\n\nSecond one.\nThird one.', ['First one.\n\n', 'Second one.\nThird one.']],
  ['The first one. And the second one', ['The first one. ', 'And the second one']],
  ['👩‍👩‍👧👩‍👩‍👧', ['👩‍👩‍👧', '👩‍👩‍👧']],
])('%j is cut at its most natural place', (text, parts) => {
  expect(splitText(text, 30)).toEqual(parts)
})
