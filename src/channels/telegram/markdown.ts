import type { List, PhrasingContent, RootContent } from 'mdast'
import { convertBlocks, plain, table } from '../toolkit/markdown.ts'
import type { StyledText } from './html.ts'

type Style = Omit<StyledText, 'text'>

const MARKS = { strong: 'b', emphasis: 'i', delete: 's' } as const
const LONGEST_LINK = 2048
const NEW_LINE: StyledText = { text: '\n' }

/** The paragraphs, lists and the like of a text, each as runs. */
export const blocksOf = (markdown: string): StyledText[][] =>
  convertBlocks(markdown, (node) => runsOf(node, 0)) ?? [[{ text: markdown }]]

const asLines = (blocks: StyledText[][]): StyledText[] =>
  blocks.flatMap((runs, index) => (index > 0 ? [NEW_LINE, ...runs] : runs))

function runsOf(node: RootContent, depth: number): StyledText[] {
  const inside = (children: RootContent[]): StyledText[] => asLines(children.map((child) => runsOf(child, depth)))
  if (node.type === 'paragraph') return inline(node.children, {})
  if (node.type === 'heading') return inline(node.children, { marks: ['b'] })
  if (node.type === 'list') return list(node, depth)
  if (node.type === 'blockquote') return quoted(inside(node.children))
  if (node.type === 'table') return [{ text: table(node), box: { tag: 'pre' } }]
  if (node.type === 'code')
    return [{ text: node.value, box: { tag: 'pre', language: /^[\w+#.-]{1,32}$/.exec(node.lang ?? '')?.[0] } }]
  if (node.type === 'footnoteDefinition') return [{ text: `[${node.label}] ` }, ...inside(node.children)]
  if (node.type === 'definition') return [{ text: `[${node.label}]: ${node.url}` }]
  return [{ text: node.type === 'thematicBreak' ? '─'.repeat(12) : plain(node) }]
}

/** Telegram's own kind of quotation can hold no code, link or quotation. */
function quoted(runs: StyledText[]): StyledText[] {
  const box = { tag: 'blockquote' } as const
  if (runs.every((run) => !run.box)) return runs.map((run) => ({ ...run, box }))
  return [{ text: '> ' }, ...runs.map((run) => (run.box ? run : { ...run, text: run.text.replaceAll('\n', '\n> ') }))]
}

function list({ children, ordered, start }: List, depth: number): StyledText[] {
  const items = children.map(({ checked, children: parts }, index) => {
    const bullet = typeof checked === 'boolean' ? (checked ? '☑' : '☐') : ordered ? `${(start ?? 1) + index}.` : '•'
    return [{ text: `${'    '.repeat(depth)}${bullet} ` }, ...asLines(parts.map((part) => runsOf(part, depth + 1)))]
  })
  return asLines(items)
}

function inline(nodes: readonly PhrasingContent[], style: Style): StyledText[] {
  return nodes.flatMap((node): StyledText[] => {
    if (node.type === 'strong' || node.type === 'emphasis' || node.type === 'delete')
      return inline(node.children, { ...style, marks: [...new Set([...(style.marks ?? []), MARKS[node.type]])] })
    if (node.type === 'inlineCode') return [{ text: node.value, box: style.box ?? { tag: 'code' } }]
    const isLink = (node.type === 'link' || node.type === 'image') && isLinkable(node.url)
    if (!isLink || style.box) return [{ ...style, text: plain(node) }]
    const linked: Style = { ...style, box: { tag: 'a', url: node.url } }
    const label = node.type === 'link' ? inline(node.children, linked) : [{ ...linked, text: node.alt ?? '' }]
    return label.some(({ text }) => text.trim() !== '') ? label : [{ ...linked, text: node.url }]
  })
}

/** A `tg:` link can be a mention. Any address that Telegram would drop without a word is spelled out instead. */
function isLinkable(url: string): boolean {
  return url.length <= LONGEST_LINK && /^https?:\/\/\S+$/i.test(url) && URL.parse(url)?.hostname.includes('.') === true
}
