import type { Nodes, Root } from 'mdast'
import { fromMarkdown } from 'mdast-util-from-markdown'
import { gfmFromMarkdown } from 'mdast-util-gfm'
import { gfm } from 'micromark-extension-gfm'

const GFM = { extensions: [gfm()], mdastExtensions: [gfmFromMarkdown()] }

export const parseMarkdown = (markdown: string): Root => fromMarkdown(markdown, GFM)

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
