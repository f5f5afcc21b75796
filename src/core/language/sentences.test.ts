import { expect, test } from 'vitest'
import { DEFAULT_SENTENCES } from '../../extended-core.ts'
import { fill, listNumbers } from './sentences.ts'

test('a value that looks like a slot or a replacement pattern stays text', () => {
  expect(fill('{action}: {code}', { action: 'echo {code} $& $1', code: 4821 })).toBe('echo {code} $& $1: 4821')
})

test('a slot with no value stays as it is', () => {
  expect(fill('{nothing} {constructor}', {})).toBe('{nothing} {constructor}')
})

test.each([
  [[7], '#7'],
  [[3, 4, 5], '#3–#5'],
  [[1, 3, 4, 8], '#1, #3–#4, #8'],
  [[5, 2], '#5, #2'],
])('%j reads %s', (numbers, text) => expect(listNumbers(numbers)).toBe(text))

test('only the recommendation mentions concluding', () => {
  const mentions = Object.entries(DEFAULT_SENTENCES).filter(([, text]) => /conclud/i.test(text))
  expect(mentions.map(([name]) => name)).toEqual(['recommendation'])
})
