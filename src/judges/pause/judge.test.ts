import { expect, test } from 'vitest'
import { judgePause } from '../index.ts'

/** Ann writes `perBurst` messages `gapMs` apart, and Bob answers, ten times over. Then she writes once more. */
function conversation({ perBurst, gapMs }: { perBurst: number; gapMs: number }) {
  const messages = []
  let at = 0
  for (let round = 0; round < 10; round++) {
    for (let index = 0; index < perBurst; index++) {
      at += index === 0 ? 20_000 : gapMs
      messages.push({ at, author: 'ann', text: 'the build is red' })
    }
    at += 20_000
    messages.push({ at, author: 'bob', text: 'I see' })
  }
  return [...messages, { at: at + 20_000, author: 'ann', text: 'the build is red' }]
}

const after = (text: string) => judgePause([{ at: 0, author: 'ann', text }])

test('waits longer after an unfinished thought than after a question', () => {
  expect(after('Can you tell me why the build is red?')).toBeLessThan(4000)
  expect(after('so here is the thing:')).toBeGreaterThan(8000)
  expect(after('i tried that and')).toBeGreaterThan(8000)
})

test('learns who writes in bursts', () => {
  expect(judgePause(conversation({ perBurst: 1, gapMs: 0 }))).toBeLessThan(4000)
  expect(judgePause(conversation({ perBurst: 4, gapMs: 8000 }))).toBeGreaterThan(10_000)
})

test('learns how fast they follow up', () => {
  const [quick, slow] = [2000, 12_000].map((gapMs) => judgePause(conversation({ perBurst: 3, gapMs })))
  expect(quick).toBeLessThan(slow - 3000)
})

test('depends on the time between messages, not on the clock', () => {
  const messages = conversation({ perBurst: 2, gapMs: 5000 })
  expect(judgePause(messages.map((message) => ({ ...message, at: message.at + 1.7e12 })))).toBe(judgePause(messages))
})
