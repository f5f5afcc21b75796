// CPU time of each reader of people's text, on the worst texts that a random search finds. It fails past the limit.
import * as fc from 'fast-check'
import { appendAddenda, validateReply } from '../src/addenda/index.ts'
import { isBareAssent, isGentleStop, readTypedApproval, withoutMentions } from '../src/core/language/phrases.ts'
import { fill } from '../src/core/language/sentences.ts'
import { judgePause, judgeRelation, judgeStop } from '../src/judges/index.ts'

/** Just under each length at which a reader stops reading, and the largest message. */
const MESSAGE_LENGTHS = [590, 990, 256 * 1024]
const REPLY_LENGTHS = [30_000]
/** Work that grows with the length takes milliseconds, and work that grows with its square takes many seconds. */
const MOST_CPU_MS = 2000

const WORDS = 'approve reject 4821 yes go please stop wait no that and ok para 等等 стоп'.split(' ')
const MARKS = [...' \n\t@<>/#:,.!?\'"“`*-{}(0a👍ﷺ\u0301\0', '<@', '<users/', '```', '\ud800']
const phrase = fc.array(fc.constantFrom(...WORDS, ...MARKS), { maxLength: 3 }).map((tokens) => tokens.join(''))

/** A short piece over and over is what makes a regular expression backtrack. */
const repetitive = (lengths: number[]): fc.Arbitrary<string> =>
  fc
    .tuple(phrase, phrase, phrase, fc.constantFrom(...lengths))
    .map(([head, piece, tail, length]) => head + ''.padEnd(length - head.length - tail.length, piece) + tail)

const messages = await fc.sample(repetitive(MESSAGE_LENGTHS), { numRuns: 1000, seed: 1 })
const replies = [
  '*a '.repeat(5000) + 'a* '.repeat(5000),
  '*a_ '.repeat(8000),
  '[a]('.repeat(7500),
  '>'.repeat(30_000),
  `${'- '.repeat(15_000)}a`,
  ...(await fc.sample(repetitive(REPLY_LENGTHS), { numRuns: 50, seed: 1 })),
]

const NOTE = { text: 'The draft is open. It is due soon.' }
const READERS: [name: string, texts: string[], read: (text: string) => unknown][] = [
  ['mentions', messages, withoutMentions],
  ['gentle stop', messages, isGentleStop],
  ['bare assent', messages, isBareAssent],
  ['typed approval', messages, readTypedApproval],
  ['sentence slots', messages, (text) => fill(text, { a: 1 })],
  ['stop judge', messages, judgeStop],
  ['relation judge', messages, (text) => judgeRelation(text, text)],
  ['pause judge', messages, (text) => judgePause([{ at: 0, author: 'ann', text }])],
  ['addenda', replies, (text) => validateReply(appendAddenda(`Hi.\n\n${text}`, [NOTE]))],
]

function cpuMs(work: () => unknown): number {
  const start = process.cpuUsage()
  work()
  return process.cpuUsage(start).user / 1000
}

for (const [name, texts, read] of READERS) {
  const timesMs = texts.map((text) => cpuMs(() => read(text)))
  const worstMs = Math.max(...timesMs)
  const opening = JSON.stringify(texts[timesMs.indexOf(worstMs)]?.slice(0, 20))
  console.log(`${name.padEnd(15)} worst ${worstMs.toFixed(1)} ms (limit ${MOST_CPU_MS}), on ${opening}…`)
  if (worstMs > MOST_CPU_MS) process.exitCode = 1
}
