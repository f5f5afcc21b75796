import * as fc from 'fast-check'
import type { Nodes } from 'mdast'
import { expect, test } from 'vitest'
import { endsWithQuestion } from '../closing.ts'
import { appendAddenda } from './append.ts'
import { parseMarkdown, walk } from './markdown.ts'
import { validateReply } from './validate.ts'

const NOTE = { sticker: '🗒', text: 'The draft is open. It is due soon.' }
const HEAD = '──────────────\n➕\n\n'
const BLOCK = `\n\n${HEAD}🗒 ${NOTE.text}`

test.each([
  ['Hi.', ''],
  ['Hi.\n\n| a |\n| - |\n| b |', ''],
  ['Hi.\n````js\n```', '\n````'],
  ['Hi.\n\n1. ~~~\n   code', '\n   ~~~'],
  ['Hi.\n\n> ```\n> code', '\n> ```'],
  ['Hi.\n\n<pre>\ncode', '\n</pre>'],
  ['Hi.\n\n<!-- open <table>', '\n-->'],
  ['Hi.\n\n<details>\n\n<table>\n<tr><td>a', '\n\n</table></details>'],
  ['Hi.\n\n<details>\n\n```\n<table>', '\n```\n\n</details>'],
  ['Hi.\n\n<div><pre>\ncode', '\n\n</pre>'],
  ['Hi.\n\n<table><tr><td>\n\na\n\n</td></tr></table>', ''],
  ['Use a <table> here.', ''],
  ['Two diffs:\n\n```\n---\n+\n---\n+\n```', ''],
])('after %j it closes what is open with %j', (main, closing) => {
  expect(appendAddenda(main, [NOTE])).toBe(main + closing + BLOCK)
})

test.each([
  '',
  '{"a": 1}',
  '{"a":1}\n{"a":2}',
  '```\ncode\n```',
  '    code',
  '`ls`',
  '`cd`\n`ls`',
  '42',
  '<pre>\ncode',
  '"yes"',
  '\uFEFF{"a": 1}',
  '{\n  "a": 1\n}\n{\n  "a": 2\n}',
  '{"a": 1}\n\n```\ncode\n```',
  '<table><tr><td>a</td></tr></table>',
  '| a |\n| - |',
  `So. ${NOTE.text}`,
])('%j gets none', (main) => expect(appendAddenda(main, [NOTE])).toBe(main))

test.each(['Is it due? \\*', 'Is it due?\\_', 'Is it [due?](https://example.com)', 'Is it due? 🙂'])(
  'an addendum that reads as a question is left out, however it is written: %s',
  (text) => expect(appendAddenda('Hi.', [{ text: `The draft is open. ${text}` }])).toBe('Hi.'),
)

test('a reply gets two at most, also when it has one already', () => {
  const notes = ['Tax is open. Pay up.', 'Mum rang. Call back.', 'Rent is late. Sort that.'].map((text) => ({ text }))
  expect(appendAddenda('Hi.', notes, { rule: 'dashes' })).toBe(
    `Hi.\n\n---\n➕\n\n${notes[0].text}\n\n---\n➕\n\n${notes[1].text}`,
  )
  expect(appendAddenda(`Hi.${BLOCK}`, notes).match(/➕/g)).toHaveLength(2)
})

test.each([
  [`Hi.${BLOCK}`, []],
  ['Hi.\n\n---\n+\n\nOne. Two.', []],
  [`Hi.\n\n${HEAD}Only Dr. Lee.`, ['sentence-count 6 warning']],
  [`Hi.\n\n${HEAD}A. B. C. D. E. F. G.`, ['sentence-count 6 error']],
  [`Hi.\n\n${HEAD}Wait... well... no... yes... hm... ok... fine. Good.`, []],
  [`Hi.\n\n${HEAD}J. R. R. Tolkien met C. S. Lewis in the U.S. on Jan. 5. Fine.`, []],
  [`Hi.\n\n${HEAD}It is at 5 p.m. Be there.`, []],
  [`Hi.\n\n${HEAD}यह एक है। यह दो है।`, []],
  ['Hi.\n\n──────────────\n\nOne. Two.', ['marker-line 3 error']],
  ['Hi.\n\n──────────────\n➕ One. Two.', ['marker-line 3 error']],
  ['Hi.\n\n────────────── ➕\n\nOne. Two.', ['marker-line 3 error']],
  ['Hi.\n\n---\n➕ One. Two.', ['marker-line 4 error']],
  ['Hi.\n\n***\n+\n\nOne. Two.', ['rule-line 3 error']],
  ['Hi.\n\n---\n\n➕ Fast\n\n```\n──────────────\n```', []],
  [`Hi.\n${HEAD}One. Two.`, ['blank-before 2 error']],
  ['Hi.\n\n─────\n➕\nOne. Two.', ['rule-line 3 error', 'blank-after 5 error']],
  [`Hi.\n\n${HEAD}One. Two.\n\nThree.`, ['one-paragraph 6 error']],
  [`Hi.\n\n${HEAD}💊 💻 One. Two.`, ['sticker 6 error']],
  [`Hi.\n\n${HEAD}One. Two?`, ['ends-with-question 6 error']],
  [`Hi.\n\`\`\`\ncode${BLOCK}`, ['inside-code 6 error']],
  [`| a |\n| - |\n${HEAD}One. Two.`, ['inside-table 4 error']],
  [`{"a":1}${BLOCK}`, ['no-prose 3 error']],
  [`Hi.${BLOCK}${BLOCK}${BLOCK}`, ['repeat 11 error', 'too-many 13 error']],
])('validates %j', (reply, expected) => {
  expect(validateReply(reply).map(({ rule, line, severity }) => `${rule} ${line} ${severity}`)).toEqual(expected)
})

test('a question is the last word through emphasis and emoji, but not in code', () => {
  expect(['**Ready?** 🙂', '- Which?', 'Ok? :)'].map(endsWithQuestion)).toEqual([true, true, true])
  expect(['Ready? Good.', 'Use `a?`', '```\nwhy?\n```'].map(endsWithQuestion)).toEqual([false, false, false])
})

test('whatever the Markdown, the reply is kept and the addendum is a valid paragraph of its own', async () => {
  const piece = fc.constantFrom(
    '\n',
    '\n\n',
    '\r\n',
    '```',
    '~~~',
    '> ',
    '- ',
    '1. ',
    '  ',
    '    ',
    '| a |',
    '| - |',
    '<pre>',
    '<!--',
    '<div>',
    '[a]: ',
    '`',
    '"',
    '\\',
    'word',
    '?',
    '#',
  )
  await fc.assert(
    fc.property(fc.array(piece, { maxLength: 12 }), fc.constantFrom('line', 'dashes'), (pieces, rule) => {
      const main = `Hi.\n\n${pieces.join('')}`
      const reply = appendAddenda(main, [NOTE], { rule })
      expect(reply.startsWith(main)).toBe(true)
      expect(parseMarkdown(reply).children.at(-1)).toMatchObject({ children: [{ value: `🗒 ${NOTE.text}` }] })
      expect(validateReply(reply)).toEqual([])
    }),
    { numRuns: 300, examples: [[['1. ~~~\n[a]: b'], 'line']] },
  )
})

const depthOf = (node: Nodes): number => 1 + Math.max(0, ...('children' in node ? node.children.map(depthOf) : []))

test.each([
  ['emphasis', '*a '.repeat(5000) + 'a* '.repeat(5000)],
  ['unmatched emphasis', '*a_ '.repeat(8000)],
  ['links', '[a]('.repeat(7500)],
  ['quotes', '>'.repeat(30_000)],
  ['lists', `${'- '.repeat(15_000)}a`],
])('thousands of nested %s are read only so far, and the reply still gets its addendum', (_, text) => {
  const main = `Hi, *you*.\n\n${text}\n\n~~~\ncode`
  const reply = appendAddenda(main, [NOTE])
  expect(reply.slice(main.length)).toBe(`\n~~~${BLOCK}`)
  expect(validateReply(reply)).toEqual([])

  // The parser's work grows with the square of the depth and of the inline marks, so both must stay small.
  const tree = parseMarkdown(main)
  expect(depthOf(tree)).toBeLessThan(70)
  const readsMarks = [...walk(tree)].some(({ type }) => type === 'emphasis')
  expect(readsMarks).toBe(!/[*\]]/.test(text))
})

test('a table is still a table when its marks are too many to read', () => {
  const table = `| a |\n| - |\n${'| **b** |\n'.repeat(200)}`
  expect(appendAddenda(table, [NOTE])).toBe(table)
})
