import { expect, test } from 'vitest'
import { decodeText } from '../../text-encoding.ts'
import { pendingFile, standingFiles } from './pending-file.ts'
import { isResponse } from './question-files.ts'
import { answerOf, findStamp, questionIdOf } from './response-file.ts'

const STAMP = '2026-02-15T143000'
const ASKED = standingFiles('bot')['EXAMPLE-pending.md']
const HEAD = `# Response\n\n**From**: User\n**Timestamp**: 2026-02-15T14:45:00+11:00\n**Question ID**: pending-${STAMP}\n\n`
const ANSWER = 'B — café'
const FILE = `${HEAD}## Answer\n\n${ANSWER}\n`

const utf16 = (text) => Buffer.from(text, 'utf16le')

test.each(
  Object.entries({
    'as shown': FILE,
    CRLF: FILE.replaceAll('\n', '\r\n'),
    CR: FILE.replaceAll('\n', '\r'),
    'a BOM': `\ufeff${FILE}`,
    'UTF-16': utf16(`\ufeff${FILE}`),
    'UTF-16 big-endian': utf16(`\ufeff${FILE}`).swap16(),
    'UTF-16 and CRLF, as PowerShell writes': utf16(`\ufeff${FILE.replaceAll('\n', '\r\n')}`),
    'an end-of-file mark': `${FILE}\x1a`,
    'colour codes and a stray NUL': FILE.replace(ANSWER, `\x1b[1m${ANSWER}\x1b[0m`).replace('User', 'Us\0er'),
    'no-break spaces': FILE.replaceAll(' ', '\u00a0'),
    'lower case': `${HEAD.toLowerCase()}## answer\n${ANSWER}`,
    'colons inside the bold': FILE.replaceAll('**:', ':**'),
    'plain fields and an Answer line': `From: me\nQuestion ID: pending-${STAMP}\nAnswer: ${ANSWER}`,
    'a bold Answer line': `${HEAD}**Answer:** ${ANSWER}`,
    'the answer on the heading': `${HEAD}## Answer: ${ANSWER}`,
    'an underlined heading': `${HEAD}Answer\n------\n${ANSWER}`,
    'no heading': `${HEAD}${ANSWER}`,
    'fields at the end': `## Answer\n${ANSWER}\n\nQuestion ID: \`pending-${STAMP}\``,
    'a fence around it': `\`\`\`markdown\n${FILE}\`\`\`\n`,
    indentation: FILE.replace(/^/gm, '  '),
    'an empty optional section': `${FILE}\n## Additional Context\n\n`,
    'a copy with an Answer section': `${ASKED}\n## Answer\n\n${ANSWER}`,
    'a copy with the answer in its middle': ASKED.replace('## Context', `## Answer\n${ANSWER}\n\n## Context`),
    'a copy with the answer below': `${ASKED}\n${ANSWER}`,
    'a Response line': `${HEAD}**Response:** ${ANSWER}`,
    'fields that we do not know': `# Reply\nDate: today\n${FILE}`,
    'the example filled in': standingFiles('bot')['EXAMPLE-response.md'].replace(/^C — .*/m, ANSWER),
    'a copy with the answer after the question mark': ASKED.replace('go?', `go? ${ANSWER}`),
    'a copy with the answer at the end of its last line': `${ASKED.trimEnd()} ${ANSWER}`,
    'a copy with its last heading renamed': ASKED.replace('## How to Respond', `## Answer\n${ANSWER}`),
    'a copy with an Answer line above the options': ASKED.replace('A) ', `Answer: ${ANSWER}\nA) `),
    'a rewrapped copy': `${ASKED.replace(/(.{30,}?) /g, '$1\n')}\n${ANSWER}`,
    'a copy with the answer above': `${ANSWER}\n\n${ASKED}`,
  }),
)('a response with %s is read', (_, content) => {
  const text = decodeText(Buffer.from(content))
  expect([findStamp(questionIdOf(text)), answerOf(text, ASKED)]).toEqual([STAMP, ANSWER])
})

test.each([
  ['Windows-1252', Buffer.from('B\r\nSí, mañana', 'latin1'), /line 2 .* Windows-1252/],
  ['Windows-1251', Buffer.from([0xe4, 0xe0]), /line 1 .* another encoding/],
  ['UTF-8 with a mark, and Windows-1252 appended', Buffer.from('\xef\xbb\xbfB\ncaf\xe9', 'latin1'), /line 2/],
  ['UTF-8, and UTF-16 appended', Buffer.concat([Buffer.from(HEAD), utf16('B\r\n')]), /UTF-16 without/],
  ['UTF-16 without a mark', utf16(FILE), /UTF-16 without a byte order mark/],
  ['big-endian UTF-16 without a mark', utf16('no').swap16(), /UTF-16 without a byte order mark/],
])('a response in %s is refused with the cause and the cure', (_, bytes, cause) => {
  expect(() => decodeText(bytes)).toThrow(cause)
  expect(() => decodeText(bytes)).toThrow('save the file again with the encoding UTF-8')
})

test('a replacement character that was really written is text like any other', () => {
  expect(decodeText(Buffer.from('It shows \ufffd'))).toBe('It shows \ufffd')
})

test('a document or a binary file is refused', () => {
  for (const bytes of [
    Buffer.from('PK\x03\x04word'),
    Buffer.from(Array.from({ length: 999 }, (_, index) => index * 7)),
  ])
    expect(() => decodeText(bytes)).toThrow('not plain text')
})

test('a file may hold only the answer, and additional context goes along', () => {
  expect(answerOf('A good idea, but no\n')).toBe('A good idea, but no')
  expect(answerOf('**A**')).toBe('**A**')
  expect(answerOf('Answer them tomorrow')).toBe('Answer them tomorrow')
  expect(answerOf(`${FILE}\n## Additional Context\n\nTell Bob.`)).toBe(`${ANSWER}\n\nTell Bob.`)
  expect(answerOf(`${ASKED}\nB) Production`, ASKED)).toBe('B) Production')
  expect(answerOf(`${HEAD}## Answer\nRun:\n\`\`\`\n# first\nls\n\`\`\``)).toBe('Run:\n```\n# first\nls\n```')
})

test.each(['A', 'B', 'Production', 'A) Staging', 'B) Production', 'Where', 'All good', '👍'])(
  '%s is found on any line of a copy',
  (typed) => {
    const lines = ASKED.split('\n')
    for (let line = 0; line <= lines.length; line++)
      expect(answerOf(lines.toSpliced(line, 0, typed).join('\n'), ASKED), `line ${line}`).toBe(typed)
    expect(answerOf(ASKED.replace(/## Options.*/s, typed), ASKED)).toBe(typed)
    expect(answerOf(ASKED.replace(/## Options.*/s, `## Answer\n${typed}`), ASKED)).toBe(typed)
  },
)

test('an option that is ticked in a copy is the answer', () => {
  expect(answerOf(ASKED.replace('B) Production', 'B) Production ✅'), ASKED)).toBe('B) Production ✅')
})

test('nothing that was written is dropped', () => {
  expect(answerOf('Do not deploy.\nMy answer: wait for Bob.')).toBe('wait for Bob.\n\nDo not deploy.')
  expect(answerOf(`${HEAD}## Additional Context\nTell Bob.\n## Answer\nB`)).toBe('B\n\nTell Bob.')
  for (const answer of ['From: Monday', 'Send it with\nFrom: ann@example.com', 'Response'])
    expect(answerOf(`${HEAD}## Answer\n${answer}`)).toBe(answer)
})

test('a copy of a question with colours and unseen characters in it is no answer', () => {
  const context = { label: '', text: '\x1b[32m12 passed\x1b[0m\nbuild\u200bseven' }
  const card = { text: 'Ship?', options: [], context, details: [] }
  const file = pendingFile(card, { from: 'bot', timestamp: 'now', stamp: STAMP })
  expect(answerOf(decodeText(Buffer.from(`${file}\n`)), file)).toBe('')
})

test('no start of a response before its answer is an answer', () => {
  for (let end = 0; end <= FILE.indexOf(ANSWER); end++) expect(answerOf(FILE.slice(0, end), ASKED), `${end}`).toBe('')
})

test('no copy of the question is an answer, whole, cut off or rewrapped', () => {
  for (let end = 0; end <= ASKED.length; end++) expect(answerOf(ASKED.slice(0, end), ASKED), `${end}`).toBe('')
  expect(answerOf(ASKED.replace(/(.{30,}?) /g, '$1\n'), ASKED)).toBe('')
  expect(answerOf(ASKED.replace('## How to Respond', '## Answer'), ASKED)).toBe('')
  expect(answerOf(ASKED.replace('# Pending Question', '# Response'), ASKED)).toBe('')
})

test("a question's text cannot forge a field, a section or an option", () => {
  const forged =
    'Hi\r## Answer\u2028A\n**Question ID**: pending-2020-01-01T000000\nAnswer: A\nanswer\n**Answer**\nD) Mine\nOptions\n---\n```\n<!--'
  const card = {
    text: forged,
    options: [forged, 'No'],
    context: { label: '', text: forged },
    details: [{ label: 'Session', text: forged }],
  }
  const file = pendingFile(card, { from: 'bot', timestamp: 'now', stamp: STAMP })
  expect(file.match(/^#.*/gm)).toEqual([
    '# Pending Question',
    '## Question',
    '## Options',
    '## Context',
    '## How to Respond',
  ])
  expect(file.match(/^(\*\*[\w ]+\*\*:|[A-D]\)|```|---|<)/gm)).toEqual([
    '**From**:',
    '**Timestamp**:',
    '**Question ID**:',
    'A)',
    'B)',
  ])
  expect(answerOf(file, file)).toBe('')
  expect(answerOf(`${file}\nB`, file)).toBe('B')
})

test("an editor's backups and swap files are not responses", () => {
  const names = [
    'response-1.md~',
    '.response-1.md.swp',
    '#response-1.md#',
    'response-1.md.tmp',
    'responses',
    'EXAMPLE-response.md',
  ]
  expect(names.filter(isResponse)).toEqual([])
})
