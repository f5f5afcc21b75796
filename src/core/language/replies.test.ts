import { expect, test } from 'vitest'
import { readAnswer, readDecision } from './replies.ts'

const OPTIONS = ['Staging', 'Production', 'Nowhere yet']

test.each([
  ...['b', 'B', 'B)', '(b)', '[B]', 'B.', '**B**', '*b*', '`B`', '"B"', '“B”', 'Option B', 'option b.', '2', '#2'],
  ...[
    'Production',
    'production!',
    '**Production**',
    'B) Production',
    'B Production',
    'B (Production)',
    '- B',
    '- [x] B',
  ],
  ...['**B) Production**', 'B - production', 'I choose B', "Let's go with production", 'B\\) Production', 'Option 2'],
])('%s is option B', (text) => {
  expect(readAnswer(text, OPTIONS)).toEqual({ choice: 'B' })
})

test.each([
  ...['B — after lunch', 'B - after lunch', 'b, after lunch', 'B: after lunch', 'B) after lunch', 'B. after lunch'],
  ...[
    'B\nafter lunch',
    '**B** — after lunch',
    'B—after lunch',
    'Production, after lunch',
    'B) Production — after lunch',
  ],
])('%j is option B with a remark', (text) => {
  expect(readAnswer(text, OPTIONS)).toEqual({ choice: 'B', text: 'after lunch' })
})

test.each([
  ...['A good idea, but no', 'B or C', 'A, B', 'A, then B', 'B?', 'C is too slow', 'A.I. should decide'],
  ...[
    'D-day is Friday',
    'Option A is bad',
    'B) Staging',
    'Staging is down',
    'Production?',
    'not B',
    '7',
    'a.m. please',
  ],
  'A) no\nB) yes',
  ...['A, no wait, B', 'Production: no\nStaging: yes', 'A) Staging - not this one', 'B) Production ❌'],
])('%j is free text', (text) => {
  expect(readAnswer(text, OPTIONS)).toEqual({ text })
})

test('labels come before letters and positions, the longest first', () => {
  expect(readAnswer('2', ['2', '4', '8'])).toEqual({ choice: 'A' })
  expect(readAnswer('3', ['2', '4', '8'])).toEqual({ text: '3' })
  expect(readAnswer('C', ['C', 'C++', 'Rust'])).toEqual({ choice: 'A' })
  expect(readAnswer('c++', ['C', 'C++', 'Rust'])).toEqual({ choice: 'B' })
  expect(readAnswer('yes, later', ['Yes', 'Yes, later'])).toEqual({ choice: 'B' })
  expect(readAnswer('1,000', ['1', '10'])).toEqual({ text: '1,000' })
})

test('a remark may start with "no"', () => {
  expect(readAnswer('B, no rush', OPTIONS)).toEqual({ choice: 'B', text: 'no rush' })
})

test('without options everything is text', () => {
  expect(readAnswer(' B ', [])).toEqual({ text: 'B' })
})

test.each([
  ['２', ['Yes', 'No'], 'B'],
  ['option ٢', ['Yes', 'No'], 'B'],
  ['४', ['2', '4', '8'], 'B'],
  ['2', ['۴', '۸'], undefined],
])('the digit in %j is read among %j', (text, options, choice) => expect(readAnswer(text, options).choice).toBe(choice))

test.each([
  ['@Agent b', { choice: 'B' }],
  ['Ｂ', { choice: 'B' }],
  ['ship it', { choice: 'A' }],
  ['2, because it is late', { choice: 'B', text: 'because it is late' }],
  ['2 of them', { text: '2 of them' }],
  ['ship it ❌', { text: 'ship it ❌' }],
])('%j among labels with marks', (text, answer) => expect(readAnswer(text, ['🚀 Ship it!', 'Wait'])).toEqual(answer))

test.each([
  ['Approve!', 'approval', { verb: 'approve' }],
  ['yes', 'approval', undefined],
  ['approve?', 'approval', undefined],
  ['approve 4821', 'approval', undefined],
  ['approve but use staging', 'approval', undefined],
  ['reject: too much', 'approval', { verb: 'reject', reason: 'too much' }],
  ['yes', 'undo', { verb: 'approve' }],
  ['Take-over.', 'take_over', { verb: 'approve' }],
  ['take over?', 'take_over', undefined],
  ['resume', 'pause', { verb: 'approve' }],
  ['approve', 'pause', undefined],
])('%j in reply to %s', (text, repliedTo, decision) => expect(readDecision(text, repliedTo)).toEqual(decision))
