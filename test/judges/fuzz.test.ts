import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { judgePause, judgeRelation, judgeStop } from '../../src/judges/index.ts'

const WORDS = 'stop wait no yes that please and ok find a hotel it para 停 стоп constructor __proto__'.split(' ')
const PIECES = [...WORDS, '```', '<@', '\ud83d', ...'`"\'“>@,.?-(\n\t\u0301🛑']
const pieces = fc.array(fc.constantFrom(...PIECES, ' ', ' ', ' '), { maxLength: 30 }).map((list) => list.join(''))
const text = fc.oneof(pieces, fc.string({ unit: 'binary' }))

test('any text gets a finding', async () => {
  await fc.assert(
    fc.property(text, text, (plan, reply) => {
      expect(['stop', 'redirect', 'none']).toContain(judgeStop(reply))
      expect(['change', 'assent', 'unrelated']).toContain(judgeRelation(plan, reply))
    }),
    { numRuns: 2000 },
  )
})

test('any conversation gets a window of 2 to 20 s, whatever its times', async () => {
  const message = fc.record({
    at: fc.oneof(fc.nat(100_000), fc.double()),
    author: fc.constantFrom('ann', 'bob', ''),
    text,
  })
  await fc.assert(
    fc.property(fc.array(message), (messages) => {
      const windowMs = judgePause(messages)
      return windowMs >= 2000 && windowMs <= 20_000
    }),
    { numRuns: 1000 },
  )
})

test('nothing inside a code fence is a stop', async () => {
  const code = text.filter((each) => !each.includes('`'))
  await fc.assert(fc.property(code, (each) => judgeStop(`\`\`\`\n${each}\n\`\`\``) === 'none'))
})

test('no other message of its batch hides a correction', async () => {
  const correction = fc.constantFrom('no, bob', 'bob', '3', 'use the draft')
  await fc.assert(
    fc.property(
      text,
      correction,
      text,
      (before, reply, after) => judgeRelation('email alice', `${before}\n${reply}\n${after}`) === 'change',
    ),
    { numRuns: 1000 },
  )
})

// A pattern that backtracks without bound would run into the test's time limit here. bench/judges.ts has the timings.
test('the largest message gets a finding, whatever it repeats', async () => {
  await fc.assert(
    fc.property(pieces.filter(Boolean), fc.constantFrom(590, 990, 256 * 1024), (piece, length) => {
      const long = `${piece.repeat(Math.ceil(length / piece.length)).slice(0, length)} zq 7`
      expect(judgeStop(long)).not.toBe('stop')
      expect(judgeRelation(long, long)).toBeTypeOf('string')
      expect(judgePause([{ at: 0, author: 'ann', text: long }])).toBeGreaterThanOrEqual(2000)
    }),
  )
})
