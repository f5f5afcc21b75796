import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { drawCard } from '../../src/channels/telegram/card.ts'
import { telegramChannel } from '../../src/channels/telegram/index.ts'
import { BOT_TOKEN } from './telegram-mock.ts'
import { pingsOf, readText } from './telegram-text.ts'

const { format } = await telegramChannel({ token: BOT_TOKEN })
const read = (text, syntax = 'markdown') => format(text, syntax).map((html) => readText(html, 'HTML'))
const card = { title: 'Approve?', text: 'wipe', options: [], details: [], shortenedNote: 'Cut short.' }

test.each([
  ['# Title\n\n**bold _both_** ~~gone~~', '<b>Title</b>\n\n<b>bold </b><i><b>both</b></i> <s>gone</s>'],
  ['**a `x < y` b**', '<b>a </b><code>x &lt; y</code><b> b</b>'],
  [
    '```ts\n@Input() a = "<b>&"\n```',
    '<pre><code class="language-ts">@Input() a = &quot;&lt;b&gt;&amp;&quot;</code></pre>',
  ],
  ['- a\n  1. b\n- [x] c', '• a\n    1. b\n☑ c'],
  ['[the *docs*](https://example.com/@a?b&c)', '<a href="https://example.com/@a?b&amp;c">the <i>docs</i></a>'],
  ['[app](http://localhost:3000)', 'app (http://localhost:3000)'],
  ['> one\n> two', '<blockquote>one\ntwo</blockquote>'],
  ['> run `ls`\n> now', '&gt; run <code>ls</code>\n&gt; now'],
  ['| a | bb |\n|---|---|\n| ccc | d |', '<pre>a    bb\n---  --\nccc  d</pre>'],
  ['ann@example.com has @scope/tool', 'ann@example.com has <code>@scope</code>/tool'],
  ['[Bob](tg://user?id=43)', 'Bob (<code>tg://user?id=43)</code>'],
  ['<a href="x">', '&lt;a href=&quot;x&quot;&gt;'],
])('%j is drawn in HTML', (markdown, html) => expect(format(markdown, 'markdown')).toEqual([html]))

test('no text pings anybody, or is refused', async () => {
  const pieces = [
    '@',
    'bobby',
    '@bobby ',
    '**',
    '_',
    '`',
    '```\n',
    '[',
    '](tg://user?id=43)',
    '](https://a.example)',
    '&#64;',
    '@\rbobby',
  ]
  const more = [
    '> ',
    '- ',
    '\n',
    '\n\n',
    ' ',
    '<',
    '&',
    '\ud83d',
    '😀'.repeat(1100),
    '@bobby '.repeat(120),
    'x'.repeat(4090),
  ]
  const texts = fc.array(fc.constantFrom(...pieces, ...more), { maxLength: 12 }).map((parts) => parts.join(''))
  await fc.assert(
    fc.property(texts, (text) => {
      const drawn = readText(drawCard({ ...card, text, note: text, buttons: [] }).html, 'HTML')
      expect([...read(text), ...read(text, 'plain'), drawn].flatMap(pingsOf)).toEqual([])
      expect(
        read(text, 'plain')
          .map((part) => part.text)
          .join('')
          .replace(/[\s\u2060]/g, ''),
      ).toBe(text.toWellFormed().replace(/\s/g, ''))
    }),
    { numRuns: 150 },
  )
})

test('code that is cut stays code, and loses nothing', () => {
  const code = Array.from({ length: 400 }, (_, index) => `  @line${index}("😀 <&>")`).join('\n')
  const parts = read(`\`\`\`py\n${code}\n\`\`\``)
  expect(parts.length).toBeGreaterThan(1)
  expect(parts.map(({ text }) => text).join('')).toBe(code)
  for (const { text, entities } of parts)
    expect(entities).toEqual([{ type: 'pre', language: 'py', offset: 0, length: text.length }])
})

test('a message has no more styles than Telegram draws', () => {
  const parts = read('`a` '.repeat(250))
  expect(parts.flatMap(({ entities }) => entities)).toHaveLength(250)
})

test('a card that is cut short says so, and cannot be approved', () => {
  const buttons = [
    { label: 'Approve', value: 'a', binding: true },
    { label: 'Reject', value: 'r' },
  ]
  const { html, keyboard, shortened } = drawCard({
    ...card,
    details: [{ label: 'Arguments', text: 'x'.repeat(5000) }],
    buttons,
  })
  expect(readText(html, 'HTML').text).toMatch(/^Approve\?\nwipe\n\nArguments: x+…\n\nCut short\.$/)
  expect([shortened, keyboard.inline_keyboard]).toEqual([true, [[{ text: 'Reject', callback_data: 'r' }]]])
})
