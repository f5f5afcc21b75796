import { expect, test } from 'vitest'
import { choose, utility } from './utility.ts'

const NONE = { recency: 0, frequency: 0, promise: 0, emotion: 0, action: 0, redundancy: 0 }
const THRESHOLDS = { first: 0.55, bestForSecond: 0.75, second: 0.6, redundancy: 0.6 }

test('each score has its weight, and the sum is clamped', () => {
  expect(Object.keys(NONE).map((name) => utility({ ...NONE, [name]: 1 }))).toEqual([0.35, 0.25, 0.2, 0.1, 0.1, 0])
  expect(utility({ ...NONE, recency: 1, redundancy: 1 })).toBe(0.25)
  expect(utility({ ...NONE, recency: 9 })).toBe(1)
})

test.each([
  [[0.549], 0, []],
  [[0.55], 0.6, [0.55]],
  [[0.9], 0.61, []],
  [[0.7, 0.749], 0, [0.749]],
  [[0.75, 0.599], 0, [0.75]],
  [[0.6, 0.75, 0.6], 0, [0.75, 0.6]],
])('of %j at redundancy %d it chooses %j', (utilities, redundancy, chosen) => {
  const candidates = utilities.map((utility) => ({ utility, scores: { redundancy }, isCheckIn: false }))
  expect(choose(candidates, THRESHOLDS).map(({ utility }) => utility)).toEqual(chosen)
})
