import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { testRuntime } from '../../../test/support/runtime.ts'
import type { Agent } from '../../index.ts'
import { isBareAssent, isGentleStop, isStopPhrase, plainWords, readTypedApproval, withoutMentions } from './phrases.ts'
import { fill } from './sentences.ts'

const LARGEST_TEXT = 256 * 1024
/** Linear work on the largest text takes milliseconds, and quadratic work minutes. CPU time ignores the machine's load. */
const MOST_CPU_MS = 2000

const PARSERS = [
  plainWords,
  withoutMentions,
  isGentleStop,
  isBareAssent,
  readTypedApproval,
  (text: string) => isStopPhrase(text, new Set()),
  (text: string) => fill(text, { a: 1 }),
]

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

/** A short piece over and over is what makes a regular expression backtrack. */
const repetitive = fc
  .tuple(phrase(3), phrase(3), phrase(2), fc.constantFrom(990, LARGEST_TEXT))
  .map(([head, piece, tail, length]) => head + ''.padEnd(length - head.length - tail.length, piece) + tail)

test('no text makes a parser throw, or take more than linear time', async () => {
  const isQuick = (text: string) => {
    const before = process.cpuUsage()
    for (const parse of PARSERS) parse(text)
    return process.cpuUsage(before).user / 1000 < MOST_CPU_MS
  }
  await fc.assert(fc.property(phrase(12), isQuick), { numRuns: 2000 })
  await fc.assert(fc.property(repetitive, isQuick), { numRuns: 200, endOnFailure: true })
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
