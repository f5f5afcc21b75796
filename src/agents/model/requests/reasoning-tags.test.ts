import { expect, test } from 'vitest'
import { ReasoningTags } from './reasoning-tags.ts'

function part(reply: string, pieceLength: number) {
  const parted = { text: '', thought: '' }
  const tags = new ReasoningTags(
    (text) => (parted.text += text),
    (thought) => (parted.thought += thought),
    false,
  )
  for (let at = 0; at < reply.length; at += pieceLength) tags.write(reply.slice(at, at + pieceLength))
  tags.end()
  return parted
}

const unchanged = (text: string) => [text, text, '']

test.each([
  ['<think>a</think>b', 'b', 'a'],
  ['\n <thinking>a\n</thinking>\nb', '\nb', 'a\n'],
  ['[THINK]a[/THINK]b', 'b', 'a'],
  ['<think>a</think><think>b</think>c', 'c', 'ab'],
  ['<think>never closed </thi', '', 'never closed </thi'],
  ['One.\n<think>a</think>Two.', 'One.\nTwo.', 'a'],
  ['One.\n<thinking>a</thinking>Two.', 'One.\nTwo.', 'a'],
  ['[From "ann", operator, Monday]\nHello.', '\nHello.', 'ann", operator, Monday'],
  unchanged('Write `<think>` and `</think>`.'),
  unchanged('Like so:\n```xml\n<think>a</think>\n```\n'),
  unchanged('The form:\n<reasoning>a</reasoning>'),
  unchanged('[From the manual](https://example.com)\n\n    indented\n<'),
])('%j is parted the same way however it is cut into pieces', (reply, text, thought) => {
  for (let length = 1; length <= reply.length; length++) expect(part(reply, length)).toEqual({ text, thought })
})
