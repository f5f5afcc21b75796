import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { testRuntime } from '../../../test/support/runtime.ts'
import type { Agent } from '../../index.ts'
import { isBareAssent, isGentleStop, isStopPhrase, plainWords, readTypedApproval, withoutMentions } from './phrases.ts'
import { fill } from './sentences.ts'

// What these readers cost on hostile text is measured by bench/hostile-text.ts.

const LARGEST_TEXT = 256 * 1024
const LONGEST_PHRASE = 1000

const TOKENS = [
  ...' \n\t@<>/#:,.!?\'"`*-{}0a',
  'approve',
  'reject',
  '4821',
  'yes',
  'go',
  'please',
  'stop',
  'wait',
  '<@',
  '<users/',
  '👍',
  '等等',
  'ﷺ',
  '\u0301',
  '\ud800',
  '\0',
]
const token = fc.oneof(
  { weight: 5, arbitrary: fc.constantFrom(...TOKENS) },
  fc.string({ unit: 'binary', maxLength: 2 }),
)
const phrase = (maxLength: number) => fc.array(token, { maxLength }).map((tokens) => tokens.join(''))

const madeOf = (...pieces: string[]) => fc.array(fc.constantFrom(...pieces)).map((chosen) => chosen.join(''))
const mention = fc.constantFrom('@ann', '@a.b-c_1', '<@U123>', '<users/12/a>')
const punctuation = madeOf(...' \n\t.,!-*"')

const readingOf = (text: string) => ({
  words: plainWords(text),
  isStop: isStopPhrase(text, new Set()),
  isGentle: isGentleStop(text),
  isAssent: isBareAssent(text),
  approval: readTypedApproval(text),
})

test('a mention before any text changes nothing in how it is read', async () => {
  await fc.assert(
    fc.property(mention, phrase(12), (name, text) => {
      expect(withoutMentions(`${name} ${text}`)).toBe(withoutMentions(text))
      expect(readingOf(`${name} ${text}`)).toEqual(readingOf(text))
      expect(plainWords(text)).toMatch(/^[\p{L}\p{M}\p{N} ]*$/u)
    }),
    { numRuns: 2000 },
  )
})

test('a stop is one in any case and among any punctuation, but not beside another word', async () => {
  const stop = fc.mixedCase(fc.constantFrom('stop', 'wait', 'hold on', 'never mind'))
  await fc.assert(
    fc.property(punctuation, stop, punctuation, phrase(4), (before, word, after, more) => {
      const isGentle = /wait|hold/i.test(word)
      expect(readingOf(before + word + after)).toMatchObject({ isStop: true, isGentle, isAssent: false })
      expect(readingOf(`${word} the bus ${more}`).isStop).toBe(false)
    }),
    { numRuns: 500 },
  )
})

test('a yes stands among light punctuation, and a question mark anywhere casts doubt on it', async () => {
  const yes = fc.constantFrom('yes', 'OK', 'go ahead', '👍')
  await fc.assert(
    fc.property(yes, madeOf(...' .,!'), phrase(4), phrase(4), (word, marks, before, after) => {
      expect(isBareAssent(word + marks)).toBe(true)
      expect(isBareAssent(`${word} ${before}?${after}`)).toBe(false)
    }),
    { numRuns: 500 },
  )
})

test('a long text is no phrase, whatever it repeats', async () => {
  const opening = fc.constantFrom('stop', 'wait', 'yes', 'approve 4821')
  const length = fc.constantFrom(2 * LONGEST_PHRASE + 1, LARGEST_TEXT)
  await fc.assert(
    fc.property(opening, phrase(3).filter(Boolean), length, (head, piece, chars) => {
      const reading = readingOf(`${head} `.padEnd(chars, piece))
      expect(reading).toEqual({ words: '', isStop: false, isGentle: false, isAssent: false, approval: undefined })
    }),
    { numRuns: 200 },
  )
})

test("a rejection's reason arrives as it was typed", async () => {
  await fc.assert(
    fc.property(phrase(12), (text) => {
      const reason = `because ${text}`.trim()
      expect(readTypedApproval(`reject 4821 ${reason}`)).toEqual({ verb: 'reject', code: '4821', reason })
    }),
    { numRuns: 500 },
  )
})

test('a slot is filled once, also with a value that looks like a slot, and all else stays', async () => {
  const value = fc.oneof(phrase(6), madeOf('{a}', '{b}', '$&', '$1'))
  const template = fc.oneof(phrase(12), madeOf('{a}', '{b}', '{constructor}', '{', '}', 'a'))
  await fc.assert(
    fc.property(template, value, (text, a) => fill(text, { a }) === text.split('{a}').join(a)),
    { numRuns: 1000 },
  )
})

test('nothing but the verb and the code approves', async () => {
  const approvesOnlyAsWritten = (text: string) => {
    const typed = readTypedApproval(text)
    return (
      typed?.verb !== 'approve' ||
      typed.code === null ||
      (/approve/i.test(text) && text.includes(typed.code) && !text.includes('?'))
    )
  }
  await fc.assert(
    fc.property(
      fc.tuple(phrase(2), phrase(2), phrase(3)).map(([a, b, c]) => `${a}approve ${b}4821${c}`),
      approvesOnlyAsWritten,
    ),
    { numRuns: 2000 },
  )
})

test('any text is accepted whole while an approval and a question are open, and without the code nothing runs', async () => {
  let runs = 0
  const agent: Agent = {
    name: 'payer',
    tools: { pay: { gate: 'approve', run: () => runs++ } },
    step: (step) => {
      if (step.results.length > 0) return
      step.ask({ text: 'Which?', options: ['yes', '4821'] })
      step.propose('pay')
    },
  }
  // The code is then 1000, which no token spells.
  const { runtime, clock } = await testRuntime({ agent, random: () => 0 })
  const texts = await fc.sample(
    phrase(6).filter((text) => text.trim() !== ''),
    { numRuns: 200 },
  )
  for (const [index, text] of texts.entries()) {
    await runtime.send(`s${index}`, { id: 'first', text: 'pay', now: true })
    await clock.settle()
    await runtime.send(`s${index}`, { id: 'second', text })
    expect((await runtime.view(`s${index}`)).messages[1]?.text).toBe(text)
  }
  await clock.advance('1m')
  expect(runs).toBe(0)
})
