import type { Nodes, Root } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'

const GFM = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }

/** Tables, strikethrough, tasks, footnotes and bare links each need one of these. Without them, parsing is far quicker. */
const MAY_BE_GFM = /[|~[@]|:-|-:|:\/\/|www\./i

// The parser's time grows with the square of a text's inline marks, and of its depth. Past these limits, it reads less.
const MOST_INLINE_MARKS = 600
const INLINE_MARK = /[*_~\]@]/g
const INLINE = ['attention', 'strikethrough', 'labelStartLink', 'labelStartImage', 'labelEnd']
const GFM_LINKS = ['gfmFootnoteCall', 'gfmPotentialFootnoteCall', 'emailAutolink', 'protocolAutolink', 'wwwAutolink']
const PLAIN = {
  extensions: [gfm(), { disable: { null: [...INLINE, ...GFM_LINKS] } }],
  mdastExtensions: gfmFromMarkdown().map((extension) => ({ ...extension, transforms: [] })),
}
const TOO_DEEP = /^((?:[ \t]*(?:>|[-+*][ \t]|\d{1,9}[.)][ \t])){32}[ \t]*)[-+*>\d]/gm

function parse(markdown: string): Root {
  // One letter for one mark, so that every position stays true.
  const shallow = markdown.replace(TOO_DEEP, '$1x')
  if ((markdown.match(INLINE_MARK)?.length ?? 0) > MOST_INLINE_MARKS) return fromMarkdown(shallow, PLAIN)
  return fromMarkdown(shallow, MAY_BE_GFM.test(markdown) ? GFM : undefined)
}

const BLOCK_MARK = /\r\n?|\n|[-+*.)][ \t](?=[-+*>\d])|>/g

/** The start of a text, up to this many lines and nested blocks. The parser's time goes by these, at worst by their square. */
export function firstBlocks(markdown: string, most: number): string {
  if (markdown.length <= most) return markdown
  return markdown.slice(0, markdown.matchAll(BLOCK_MARK).drop(most).next().value?.index)
}

/** One reply is read, appended to and validated in a row, so its latest trees are kept. Callers don't change them. */
const TREES_KEPT = 4
const trees = new Map<string, Root>()

export function parseMarkdown(markdown: string): Root {
  const tree = trees.get(markdown) ?? parse(markdown)
  trees.delete(markdown)
  trees.set(markdown, tree)
  const [oldest = ''] = trees.keys()
  if (trees.size > TREES_KEPT) trees.delete(oldest)
  return tree
}

/** The nodes in reading order. It keeps a stack of its own, since a text can nest deeper than calls can. */
export function* walk(root: Nodes, enters: (node: Nodes) => boolean = () => true): Generator<Nodes> {
  const stack = [root]
  for (let node = stack.pop(); node; node = stack.pop()) {
    yield node
    if ('children' in node && enters(node)) for (const child of node.children.toReversed()) stack.push(child)
  }
}

/** The last block that holds no other blocks. */
export function lastBlock(root: Root): Nodes {
  let node: Nodes = root
  while (node.type === 'root' || node.type === 'list' || node.type === 'listItem' || node.type === 'blockquote') {
    const child: Nodes | undefined = node.children.findLast(({ type }) => type !== 'definition')
    if (!child) break
    node = child
  }
  return node
}

/** A node's words, with `code` in the place of each piece of inline code. */
export function wordsOf(root: Nodes, code = 'code'): string {
  let words = ''
  for (const node of walk(root)) {
    if (node.type === 'text') words += node.value
    else if (node.type === 'inlineCode') words += code
    else if (node.type === 'break') words += '\n'
  }
  return words
}
