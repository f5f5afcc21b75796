import { createElement } from 'react'
import { renderToStaticMarkup } from 'react-dom/server'
import ReactMarkdown from 'react-markdown'
import remarkGfm from 'remark-gfm'
import { expect, it } from 'vitest'
import { splitBlocks } from './blocks.ts'
import { formatDuration } from './format.ts'
import { hasHidden, plainOutput, splitHidden, toVisibleJson } from './hidden.ts'

const html = (text: string) => renderToStaticMarkup(createElement(ReactMarkdown, { remarkPlugins: [remarkGfm] }, text))

it.each([
  ['One.\n\nTwo.\n\n# Three', 3],
  ['1. a\n\n2. b\n\n   more\n\nAfter.', 2],
  ['```\na\n\nb\n```\n\nAfter.', 2],
  ['````\n```\n\nb\n````\n\nAfter.', 2],
  ['~~~\n```\n\nstill open', 1],
  ['```inline``` code\n\nAfter.', 2],
  ['- ```\n  a\n  ```\n\nAfter.', 2],
  ['See [this].\n\n[this]: https://example.com', 1],
])('cuts %j into %i blocks that render as the whole does', (markdown, count) => {
  const blocks = splitBlocks(markdown)
  expect(blocks).toHaveLength(count)
  expect(blocks.map(({ text }) => html(text)).join('\n')).toBe(html(markdown))
})

it.each(['202E', '2066', '200B', '200D', '00A0', '00AD', '000D', '001B', '2028', '3164', 'FE0F', 'E0041'])(
  'shows U+%s by its code',
  (code) => {
    const text = `a${String.fromCodePoint(Number.parseInt(code, 16))}b`
    expect(splitHidden(text).map((piece) => piece.text)).toEqual(['a', `U+${code}`, 'b'])
    expect(hasHidden({ list: [{ [text]: 1 }] })).toBe(true)
    expect(hasHidden(toVisibleJson({ text }))).toBe(false)
    expect(JSON.parse(toVisibleJson({ text }))).toEqual({ text })
  },
)

it('finds nothing hidden in ordinary text, in any script or emoji', () => {
  expect(hasHidden('naïve\tשלום 日本語\n❤️ 👩🏽‍💻 👨‍👩‍👧')).toBe(false)
})

it('shows output as a terminal would leave it', () => {
  expect(plainOutput('\u001b[1;32mok\u001b[0m\r\n10%\r55%\r100%\n')).toBe('ok\n100%')
})

it('writes durations briefly', () => {
  const durations = [-5, 420, 1250, 7000, 59_700, 125_000, 3_900_000].map(formatDuration)
  expect(durations).toEqual(['0s', '420ms', '1.3s', '7s', '1m', '2m 5s', '1h 5m'])
})
