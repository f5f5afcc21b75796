import type { List, Nodes, PhrasingContent, RootContent, Table } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'

/** A paragraph, list or the like in the formatting that Google Chat, Slack and WhatsApp share, or the inside of a code block. */
export interface Block {
  text: string
  isCode?: true
}

const RULE = '─'.repeat(12)
const INDENT = '    '
const MARKS = { strong: '*', emphasis: '_', delete: '~' }

/** Converts each paragraph, list or the like. Undefined if it is nested beyond any stack, yet still somebody's reply. */
export function convertBlocks<Made>(markdown: string, convert: (node: RootContent) => Made): Made[] | undefined {
  try {
    return fromMarkdown(markdown, {
      extensions: [gfm({ singleTilde: false })],
      mdastExtensions: [gfmFromMarkdown()],
    }).children.map(convert)
  } catch (error) {
    if (error instanceof RangeError) return undefined
    throw error
  }
}

export const blocksOf = (markdown: string): Block[] => convertBlocks(markdown, block)?.flat() ?? [{ text: markdown }]

export const fenced = (code: string): string => `\`\`\`\n${code.replace(/\n$/, '')}\n\`\`\``

/** Chat has no way to escape a fence inside a code block. */
const code = (text: string): Block => ({ text: text.replace(/`(?=``)/g, '`\u200b'), isCode: true })

function block(node: RootContent): Block[] {
  switch (node.type) {
    case 'heading':
      return [{ text: marked('*', inline(node.children, '*')) }]
    case 'code':
      return [code(node.value)]
    case 'table':
      return [code(table(node))]
    case 'thematicBreak':
      return [{ text: RULE }]
    case 'blockquote':
      return node.children
        .flatMap(block)
        .map((inner) => (inner.isCode ? inner : { text: inner.text.replace(/^/gm, '> ') }))
    case 'list':
      return joinLines(list(node, 0))
    case 'definition':
      return [{ text: `[${node.label}]: ${node.url}` }]
    case 'footnoteDefinition':
      return joinLines([{ text: `[${node.label}]` }, ...node.children.flatMap(block)])
    default:
      return [{ text: node.type === 'paragraph' ? inline(node.children) : plain(node) }]
  }
}

function list({ children, ordered, start }: List, depth: number): Block[] {
  return children.flatMap((item, index) => {
    const box = typeof item.checked === 'boolean' ? (item.checked ? '☑ ' : '☐ ') : ''
    const marker = `${INDENT.repeat(depth)}${ordered ? `${(start ?? 1) + index}.` : '*'} ${box}`
    const [first] = item.children
    const opensWithText = first?.type === 'paragraph'
    const rest = item.children.slice(opensWithText ? 1 : 0)
    const below = rest.flatMap((child) => (child.type === 'list' ? list(child, depth + 1) : block(child)))
    return [{ text: marker + (opensWithText ? inline(first.children) : '') }, ...below]
  })
}

function joinLines(blocks: readonly Block[]): Block[] {
  const joined: Block[] = []
  for (const next of blocks) {
    const last = joined.at(-1)
    if (last && !last.isCode && !next.isCode) last.text += `\n${next.text}`
    else joined.push({ ...next })
  }
  return joined
}

/** Chat has no tables, so columns are lined up in fixed-width text. */
export function table({ children }: Table): string {
  const rows = children.map((row) => row.children.map(plain))
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((most, row) => Math.max(most, row[column]?.length ?? 0), 0),
  )
  const line = (cells: string[]): string =>
    cells
      .map((cell, column) => cell.padEnd(widths[column] ?? 0))
      .join('  ')
      .trimEnd()
  const [head = [], ...body] = rows
  return [head, widths.map((width) => '-'.repeat(width)), ...body].map(line).join('\n')
}

/** Chat's marks don't reach across a line end. */
const marked = (mark: string, text: string): string => text.replace(/\S(?:.*\S)?/g, (line) => `${mark}${line}${mark}`)

/** `open` holds the marks that are in force, since the same mark twice would end it. */
function inline(nodes: readonly PhrasingContent[], open = ''): string {
  return nodes.map((node) => phrase(node, open)).join('')
}

function phrase(node: PhrasingContent, open: string): string {
  switch (node.type) {
    case 'strong':
    case 'emphasis':
    case 'delete': {
      const mark = MARKS[node.type]
      const inner = inline(node.children, open + mark)
      return open.includes(mark) ? inner : marked(mark, inner)
    }
    case 'inlineCode':
      return `\`${node.value}\``
    case 'link':
      return link(node.url, node.children.map(plain).join(''))
    case 'image':
      return link(node.url, node.alt ?? '')
    default:
      return plain(node)
  }
}

function link(url: string, label: string): string {
  if (label === '' || url === label || url === `mailto:${label}` || url === `http://${label}`) return label || url
  if (!/^(?:https?:\/\/|mailto:)/i.test(url)) return `${label} (${url})`
  return `<${url.replace(/[<>|\s]/g, encodeURIComponent)}|${label.replaceAll('<', '‹').replaceAll('>', '›')}>`
}

export function plain(node: Nodes): string {
  if (node.type === 'break') return '\n'
  if (node.type === 'footnoteReference' || node.type === 'imageReference') return `[${node.label}]`
  if (node.type === 'image') return node.alt || node.url
  if ('value' in node) return node.value
  const text = 'children' in node ? node.children.map(plain).join('') : ''
  if (node.type === 'linkReference') return `${text} [${node.label}]`
  return node.type === 'link' && !node.url.endsWith(text) ? `${text} (${node.url})` : text
}
