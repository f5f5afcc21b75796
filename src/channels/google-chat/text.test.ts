import { expect, test } from 'vitest'
import { formatText } from './text.ts'

test.each([
  ['**bold**, *italic*, ~~gone~~ and `a*b*c`', '*bold*, _italic_, ~gone~ and `a*b*c`'],
  ['# A **big** title\n\nText', '*A big title*\n\nText'],
  ['**two\nlines**', '*two*\n*lines*'],
  [
    '[the docs](https://example.com/a|b) or https://example.com',
    '<https://example.com/a%7Cb|the docs> or https://example.com',
  ],
  ['[run](javascript:go) ![a cat](https://example.com/c.png)', 'run (javascript:go) <https://example.com/c.png|a cat>'],
  ['- one\n  - two\n- [x] three', '* one\n    * two\n* ☑ three'],
  ['3. three\n4. four', '3. three\n4. four'],
  ['> quoted\n> text', '> quoted\n> text'],
  ['```js\nconst a = b ** 2\n```', '```\nconst a = b ** 2\n```'],
  ['| Name | N |\n|-|-|\n| **Al** | 100 |', '```\nName  N\n----  ---\nAl    100\n```'],
  ['See [this][1].\n\n[1]: https://example.com', 'See this [1].\n\n[1]: https://example.com'],
  ['a <b>tag</b> & 1 < 2', 'a <b>tag</b> & 1 < 2'],
])('%j becomes %j', (markdown, chat) => {
  expect(formatText(markdown, 'markdown')).toEqual([chat])
})

test.each([
  '<users/all>',
  '&lt;users/all&gt;',
  '\\<users/all>',
  '`<users/all>`',
  '```\n<users/123>\n```',
  '[x](users/all)',
  '<USERS/all>',
  '<chat-user data-user="users/all">',
  '| <users/all> |\n|-|',
])('%j pings nobody', (text) => {
  for (const syntax of ['markdown', 'plain'])
    expect(formatText(text, syntax).join()).not.toMatch(/<(users\/|chat-user)/i)
})

test('a code block that is cut is closed and opened again, between lines', () => {
  expect(formatText('Intro\n\n```\nfirst line\n  second line\nthird line\n```\n\nEnd', 'markdown', 30)).toEqual([
    'Intro',
    '```\nfirst line\n  second line\n```',
    '```\nthird line\n```\n\nEnd',
  ])
})
