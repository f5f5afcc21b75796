import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseRunbook } from '../../src/agents/runbook/load.ts'
import { SAMPLE_RUNBOOK } from '../../src/agents/runbook/sample.ts'
import { answerOf, findStamp, questionIdOf } from '../../src/channels/files/response-file.ts'
import { formatDuration, parseDuration } from '../../src/config/duration.ts'
import { readAnswer } from '../../src/core/language/replies.ts'
import { TurnwiseError } from '../../src/index.ts'
import { decodeDataUrl } from '../../src/stores/data-urls.ts'
import { hasMoreValues, itemsOf } from '../../src/stores/json-bytes.ts'
import { decodeText } from '../../src/text-encoding.ts'

const numRuns = Number(process.env.FUZZ_RUNS ?? 300)

const madeOf = (...pieces: string[]) =>
  fc
    .array(
      fc.oneof({ arbitrary: fc.constantFrom(...pieces), weight: 9 }, fc.string({ unit: 'binary', maxLength: 3 })),
      {
        maxLength: 40,
        size: 'max',
      },
    )
    .map((chosen) => chosen.join(''))

/** A parser may refuse, but only in its own words. */
function unlessRefused<Value>(parse: () => Value): Value | undefined {
  try {
    return parse()
  } catch (error) {
    if (error instanceof TurnwiseError) return undefined
    throw error
  }
}

const ASKED = '# Pending Question\n\n**From**: a\n\n## Question\n\nWhich?\n\n## Options\n\nA) Red\nB) Blue\n'
const MARKS = [
  '\n',
  '\n',
  '\r\n',
  ' ',
  '#',
  '**',
  '_',
  '-',
  '> ',
  ':',
  '```',
  '---',
  '<!--',
  '-->',
  '\u001b[0m',
  '\0',
  '✓',
]
const LABELS = ['Answer', 'From', 'Question ID', 'Additional context', 'Response', '2026-01-02T030405', 'B) ', 'Blue']
const response = madeOf(...MARKS, ...LABELS, ...ASKED.split('\n'))

test('any bytes are refused, or give an answer that has no control code and no word that was not written', async () => {
  const encoded = fc.tuple(response, fc.constantFrom('utf8', 'utf16le', 'latin1' as const))
  const bytes = fc.oneof(
    fc.uint8Array().map((array) => Buffer.from(array)),
    encoded.map(([text, encoding]) => Buffer.from(text, encoding)),
  )
  await fc.assert(
    fc.property(bytes, fc.constantFrom('', ASKED), (saved, asked) => {
      const text = unlessRefused(() => decodeText(saved)) ?? ''
      expect(text).not.toMatch(/[^\P{Cc}\t\n]/u)
      expect(findStamp(questionIdOf(text) ?? '') ?? '').toMatch(/^(?:\d{4}-\d\d-\d\dT\d{6})?$/)
      const answer = answerOf(text, asked)
      expect(answer).toBe(answer.trim())
      expect(answer.length).toBeLessThanOrEqual(text.length + 4)
      for (const word of answer.split(/\s+/)) expect(text).toContain(word)
      expect([undefined, 'A', 'B', 'C', 'D']).toContain(readAnswer(answer, ['Red', 'Blue']).choice)
    }),
    { numRuns },
  )
})

test('a sentence under the Answer heading is never lost, whatever follows it', async () => {
  await fc.assert(
    fc.property(response, (rest) => {
      const text = unlessRefused(() => decodeText(Buffer.from(`## Answer\n\nTake the green one\n\n${rest}`)))
      if (text?.includes('green')) expect(answerOf(text, ASKED)).toContain('Take the green one')
    }),
    { numRuns },
  )
})

test('a response of too many lines is refused, however they end', () => {
  for (const end of ['\n', '\r\n', '\r', '\u2028']) {
    expect(decodeText(Buffer.from(`a${end}`.repeat(10)), 10)).toBe('a\n'.repeat(10))
    expect(() => decodeText(Buffer.from(`a${end}`.repeat(11)), 10)).toThrow('It can have 10 lines at most.')
  }
})

test('a duration is whole milliseconds that read back the same, or nothing', async () => {
  const written = madeOf('0', '1', '9', '99999', '.', ' ', 'ms', 's', 'm', 'h', 'd', '-', 'e', '1s', '2.5m')
  const short = fc.tuple(written, fc.nat(12)).map(([text, length]) => text.slice(0, length))
  await fc.assert(
    fc.property(fc.oneof(short, written, fc.anything()), (text) => {
      const ms = parseDuration(text)
      if (ms === undefined) return
      expect(Number.isSafeInteger(ms) && ms >= 0).toBe(true)
      expect(parseDuration(formatDuration(ms))).toBe(ms)
    }),
    { numRuns },
  )
  expect(parseDuration('1s'.repeat(3_000_000))).toBeUndefined()
})

test('a command and a question arrive as they were written, whatever YAML would make of them', async () => {
  const text = madeOf(...'!&*[]{}:#|>-"\'\\ \n', 'true', '1.10', '~', 'a')
    .map((written) => written.toWellFormed().trim())
    .filter(Boolean)
  await fc.assert(
    fc.property(text, text, (command, question) => {
      const checks = [
        { name: 'one', command },
        { name: 'two', question },
      ]
      expect(parseRunbook(JSON.stringify({ checks }), 'runbook.yaml').checks).toMatchObject(checks)
    }),
    { numRuns },
  )
})

test('any text is refused, or is a runbook whose every check has something to run or ask', async () => {
  const yaml = madeOf(
    ...[
      '\n',
      '\n  ',
      '\n    ',
      '- ',
      ': ',
      '[',
      ']',
      '{',
      '}',
      ',',
      '"',
      '&a ',
      '*a',
      '<<: ',
      '? ',
      '!',
      '!!binary ',
      '|',
    ],
    ...[
      'checks:',
      'name: a',
      'command: b',
      'question: c',
      'expect:',
      'pattern: (',
      'options:',
      '__proto__',
      '!!set ',
      '~',
    ],
  )
  const edited = fc
    .tuple(fc.nat(SAMPLE_RUNBOOK.length), fc.nat(30), yaml, fc.nat(20))
    .map(
      ([at, cut, text, length]) => SAMPLE_RUNBOOK.slice(0, at) + text.slice(0, length) + SAMPLE_RUNBOOK.slice(at + cut),
    )
  await fc.assert(
    fc.property(fc.oneof(yaml, edited), (text) => {
      const runbook = unlessRefused(() => parseRunbook(text, 'runbook.yaml'))
      for (const check of runbook?.checks ?? [])
        expect('command' in check ? check.command : check.question).toMatch(/\S/)
    }),
    { numRuns },
  )
})

test('base64 is decoded only if nothing of it is dropped', async () => {
  await fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...'AAbb9+/-_= \n!Łé') }), (text) => {
      const isWhole = /^[\w+/\s-]*(?:=\s*){0,2}$/.test(text) && text.replace(/[\s=]/g, '').length % 4 !== 1
      expect(decodeDataUrl(`data:;base64,${text}`) !== undefined).toBe(isWhole)
    }),
    { numRuns },
  )
})

/** The opening brackets and the commas that a value has as JSON. */
function marksIn(value: unknown): number {
  if (typeof value !== 'object' || value === null) return 0
  const members = Object.values(value)
  return members.reduce((sum, member) => sum + marksIn(member), Math.max(1, members.length))
}

test('JSON is split where it would be parsed', async () => {
  await fc.assert(
    fc.property(fc.array(fc.jsonValue(), { minLength: 2 }), (items) => {
      const json = Buffer.from(JSON.stringify(items))
      expect(itemsOf(json).map(String)).toEqual(items.map((item) => JSON.stringify(item)))
      expect(hasMoreValues(json, items.length - 1)).toBe(true)
      expect(hasMoreValues(json, marksIn(items))).toBe(false)
      expect(hasMoreValues(json, marksIn(items) - 1)).toBe(true)
    }),
    { numRuns },
  )
})
