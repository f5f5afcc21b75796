import { expect, test } from 'vitest'
import { cardContent } from './blocks.ts'
import { formatText, readText } from './text.ts'

test.each([
  [
    '# Plan\n\n**Bold**, *light* and ~~gone~~\n\n- one\n  - two',
    '*Plan*\n\n*Bold*, _light_ and ~gone~\n\n• one\n    • two',
  ],
  [
    '[docs](https://a.example/?x=1&y=2), **https://b.example/K_(x)**.',
    '<https://a.example/?x=1&amp;y=2|docs>, *<https://b.example/K_(x)>*.',
  ],
  ['`<https://a.example|x> && y`', '`&lt;https://a.example|x&gt; &amp;&amp; y`'],
  ['```c\n* if (a<b) **p = "https://a.example";\n```', '```\n* if (a&lt;b) **p = "https://a.example";\n```'],
  ['&lt;!here&gt; <@U1> <!subteam^S1> [x](!channel)', '&lt;!here&gt; &lt;@U1&gt; &lt;!subteam^S1&gt; x (!channel)'],
])('Markdown becomes mrkdwn: %j', (markdown, expected) => {
  expect(formatText(markdown, 'markdown')).toEqual([expected])
})

test("a person's words make no link that hides its address", () => {
  expect(formatText('<https://a.example|your bank>', 'plain')).toEqual(['&lt;<https://a.example>|your bank&gt;'])
})

test('long code is cut into whole blocks that fit, however much of it is escaped', () => {
  const code = Array.from({ length: 600 }, (_, index) => `  <<&${index}>> é`).join('\n')
  const posts = formatText(`\`\`\`\n${code}\n\`\`\``, 'markdown')
  expect(Math.max(...posts.map((post) => Buffer.byteLength(post)))).toBeLessThanOrEqual(3000)
  const inside = posts.flatMap((post) => [...post.matchAll(/```\n(.*?)\n```/gs)].map(([, lines]) => lines)).join('\n')
  expect(inside.replaceAll('&lt;', '<').replaceAll('&gt;', '>').replaceAll('&amp;', '&')).toBe(code)
})

test('a message reads as its sender saw it', () => {
  const text = '<@U1> <#C1|kiln> <!here> <http://a.example|a.example> <https://b.example|B> &amp;lt; :+1::skin-tone-3:'
  expect(readText(text, new Map([['U1', 'Bo']]))).toBe('@Bo #kiln @here a.example B (https://b.example) &lt; 👍')
})

test('a card that is too large is cut, says so, and loses its binding button', () => {
  const { blocks, shortened } = cardContent({
    kind: 'approval',
    title: 'Approve?',
    text: 'rm *.log',
    options: [],
    details: Array.from({ length: 400 }, () => ({ label: 'Argument', text: '語'.repeat(500) })),
    buttons: [
      { label: 'Allow', value: 'a', binding: true },
      { label: 'Reject', value: 'r' },
    ],
    shortenedNote: 'See the console.',
    settled: false,
  })
  const json = JSON.stringify(blocks)
  expect([shortened, Buffer.byteLength(json) <= 12_000, json.includes('Allow')]).toEqual([true, true, false])
  expect(json).toMatch(/rm \*\.log.*See the console\..*Reject/)
})
