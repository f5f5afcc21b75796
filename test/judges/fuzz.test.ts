import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { judgePause, judgeRelation, judgeStop } from '../../src/judges/index.ts'

const LARGEST_TEXT = 256 * 1024
const WORDS = 'stop wait no yes that please and ok find a hotel it para 停 стоп constructor __proto__'.split(' ')
const PIECES = [...WORDS, '```', '<@', '\ud83d', ...'`"\'“>@,.?-(\n\t\u0301🛑']
const pieces = fc.array(fc.constantFrom(...PIECES, ' ', ' ', ' '), { maxLength: 30 }).map((list) => list.join(''))
const text = fc.oneof(pieces, fc.string({ unit: 'binary' }))

test('space around any text changes no finding', async () => {
  const space = fc.constantFrom(' ', '\t', '\n', ' \n ')
  await fc.assert(
    fc.property(text, text, space, (plan, reply, blank) => {
      expect(judgeStop(blank + reply + blank)).toBe(judgeStop(reply))
      expect(judgeRelation(plan, blank + reply + blank)).toBe(judgeRelation(plan, reply))
    }),
    { numRuns: 2000 },
  )
})

test('nothing that follows a stop and a new instruction takes them back', async () => {
  await fc.assert(fc.property(text, (rest) => judgeStop(`Stop. Use the draft.\n${rest}`) === 'redirect'))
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

const repeated = (...lengths: number[]) =>
  fc.tuple(pieces.filter(Boolean), fc.constantFrom(...lengths)).map(([piece, length]) => ''.padEnd(length, piece))

test('a long message with more to say is never a bare stop, and lets no action go unread', async () => {
  await fc.assert(
    fc.property(repeated(590, 990, LARGEST_TEXT), (start) => {
      const long = `${start} zq 7`
      expect(judgeStop(long)).not.toBe('stop')
      expect(judgeRelation(long, `${long}\nno, bob`)).toBe('change')
      if (long.length > 1000) expect(judgeRelation('email alice', long)).toBe('change')
    }),
  )
})

// This is what bounds their work. bench/hostile-text.ts measures it.
test('the middle of the largest message is not read', async () => {
  const end = repeated(1000).map((each) => `a${each}z`)
  await fc.assert(
    fc.property(end, repeated(LARGEST_TEXT - 2004), end, (first, middle, last) => {
      const findingsOf = (text: string) => [judgeStop(text), judgePause([{ at: 0, author: 'ann', text }])]
      expect(findingsOf(first + middle + last)).toEqual(findingsOf(first + last))
    }),
  )
})
