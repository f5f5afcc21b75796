import type { Code, Html, Root } from 'mdast'
import { lastBlock, walk } from './markdown.ts'

/** The HTML blocks that a blank line doesn't end, each with what does. */
const HTML_BLOCKS: [opening: RegExp, ending: RegExp, closer: string][] = [
  [/^<(pre|script|style|textarea)(?:[\s>].*)?$/is, /<\/(?:pre|script|style|textarea)>/i, '</$1>'],
  [/^<!--.*/s, /-->/, '-->'],
  [/^<\?.*/s, /\?>/, '?>'],
  [/^<!\[CDATA\[.*/s, /\]\]>/, ']]>'],
  [/^<![A-Za-z].*/s, />/, '>'],
]

export const LINE_END = /\r\n|\r|\n/

/** The fence that a code block was opened with, if nothing closes it. */
export function openFence(markdown: string, code: Code): string | undefined {
  const source = markdown.slice(code.position?.start.offset, code.position?.end.offset)
  const fence = /^(?:`{3,}|~{3,})/.exec(source)?.[0]
  if (!fence) return undefined
  const lines = source.split(LINE_END)
  const last = lines.at(-1)?.replace(/^[\s>]+/, '') ?? ''
  const contentLines = code.value === '' ? 0 : code.value.split(LINE_END).length
  return last.startsWith(fence) && lines.length >= contentLines + 2 ? undefined : fence
}

export function openHtml({ value }: Html): string | undefined {
  const html = value.trimStart()
  const [opening, ending, closer = ''] = HTML_BLOCKS.find(([start]) => start.test(html)) ?? []
  return opening && !ending?.test(html) ? html.replace(opening, closer) : undefined
}

/** The line that closes the block that the text leaves open, inside whatever list or quote holds that block. */
export function closingLine(markdown: string, tree: Root): string | undefined {
  const block = lastBlock(tree)
  const closer =
    block.type === 'code' ? openFence(markdown, block) : block.type === 'html' ? openHtml(block) : undefined
  if (!closer || !block.position) return undefined
  const { start, end } = block.position
  // A quote or list that has ended, at a blank line or a link's definition, has closed the block already.
  if (/[\r\n][ \t]*[\r\n]|[^\s>]/.test(markdown.slice(end.offset).replaceAll('\r\n', '\n'))) return undefined
  const margin = markdown.slice((start.offset ?? 0) - start.column + 1, start.offset)
  return margin.replace(/[^>\t]/g, ' ') + closer
}

const HOLDS_NO_TAGS = /<!--.*?(?:-->|$)|<(script|style|textarea)[\s>].*?(?:<\/\1>|$)/gis
const ENCLOSING_TAG = /<(\/?)(table|pre|details)(?=[\s>])/gi

/** Markdown ends an HTML block at a blank line, but a browser would still show what follows inside these elements. */
export function closingTags(tree: Root, closedBy = ''): string {
  const blocks = [...walk(tree, ({ type }) => type !== 'paragraph' && type !== 'heading' && type !== 'table')]
  const html = blocks.flatMap((block) => (block.type === 'html' ? block.value : [])).join('\n')
  const open: string[] = []
  for (const [, slash, name = ''] of `${html}\n${closedBy}`.replace(HOLDS_NO_TAGS, '').matchAll(ENCLOSING_TAG)) {
    const tag = `</${name.toLowerCase()}>`
    if (!slash) open.push(tag)
    else if (open.includes(tag)) open.length = open.lastIndexOf(tag)
  }
  return open.reverse().join('')
}
