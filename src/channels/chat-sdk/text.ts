import { type AdapterPostableMessage, parseMarkdown, tableToAscii } from 'chat'
import type { Nodes, Root, RootContent } from 'mdast'
import { packed, sizeOf, splitText } from '../toolkit/split.ts'

/** A paragraph, list or the like, or the inside of a code block with the lines that open and close it. */
export interface Block {
  text: string
  fence?: [string, string]
}

/** How text is written for an adapter. */
export interface Syntax {
  blocksOf(markdown: string): Block[]
  /** Keeps plain text from being read as formatting. */
  escape(text: string): string
  postable(part: string): AdapterPostableMessage
}

/** A space of no width. */
const BREAK = '\u200b'
/** The start of a ping that the next node could finish. */
const UNFINISHED = /[@<](?=[!@&]{0,2}\w{0,10}\/?$)/
const HOLD_BLOCKS = new Set(['root', 'blockquote', 'listItem', 'footnoteDefinition'])
const LANGUAGE = /^[\w+#-]{1,20}$/

/** Characters that a service may drop before it looks for pings. */
const UNSEEN = String.raw`[[\p{Cc}\p{Cf}\p{Default_Ignorable_Code_Point}]--\n]*`
const anyOf = (...words: string[]): string => words.map((word) => UNSEEN + [...word].join(UNSEEN)).join('|')

/** What pings a group on some service, even in code. */
const GROUP_PING = new RegExp(
  String.raw`@(?=${anyOf('everyone', 'here')}|(?:all|channel|room|group)\b)|` +
    String.raw`<(?=${anyOf('@&', '!everyone', '!here', '!channel', '!group', '!subteam', 'users/')}|at[\s>])`,
  'giv',
)

/** A ping gets a sign that only looks the same. Adapters also replace their emoji placeholders wherever those are. */
export const withoutGroupPings = (text: string): string =>
  text.replace(GROUP_PING, (sign) => (sign === '@' ? '＠' : '‹')).replaceAll('{{emoji:', `{${BREAK}{emoji:`)

/** Adapters make a mention of any "@name" outside code, and a name may be a team's. */
const withoutMentions = (text: string): string => text.replace(/(?<![\w/])@(?=[^\s\u200b])/g, `@${BREAK}`)

export const inert = (text: string): string => withoutMentions(withoutGroupPings(text))

/** An address is left whole. Nothing in it can be formatting that hides where it leads. */
const escaped = (text: string): string =>
  inert(text)
    .replace(/&(?=#?\w+;)/g, `&${BREAK}`)
    .replace(/(https?:\/\/[\w./?=%#:+~&@-]+)|[\\*_~`[\]<>|]|^[#+=-]/gm, (mark, url) => url ?? `\\${mark}`)

function parsed(markdown: string): Root {
  try {
    return parseMarkdown(markdown)
  } catch (error) {
    // Nested beyond any stack. It is still somebody's reply.
    if (error instanceof RangeError) return { type: 'root', children: [{ type: 'code', value: markdown }] }
    throw error
  }
}

/** In the order of the text. It keeps its own stack, since text can be nested deeper than calls can. */
function* nodesIn(root: Nodes): Generator<Nodes> {
  const stack = [root]
  for (let node = stack.pop(); node; node = stack.pop()) {
    yield node
    if ('children' in node) for (const child of node.children.toReversed()) stack.push(child)
  }
}

const isCode = ({ type }: Nodes): boolean => type === 'code' || type === 'inlineCode'

/** Not every service knows a longer fence, so one inside the code is broken. */
const code = (text: string, language = ''): Block => ({
  text: text.replace(/`(?=``)/g, `\`${BREAK}`),
  fence: [`\`\`\`${LANGUAGE.test(language) ? language : ''}`, '```'],
})

function blockOf(node: RootContent, source: string): Block {
  if (node.type === 'code') return code(node.value, node.lang ?? '')
  if (node.type === 'table') return code(tableToAscii(node))
  let text = ''
  let from = node.position?.start.offset
  for (const { position } of nodesIn(node).filter(isCode)) {
    const [start, end] = [position?.start.offset, position?.end.offset]
    text += withoutMentions(source.slice(from, start)) + source.slice(start, end)
    from = end
  }
  return { text: text + withoutMentions(source.slice(from, node.position?.end.offset)) }
}

/** "List<T>" is text, and a tag must not reach a service that would obey it. */
function withoutHtml(node: RootContent, parent: Nodes): RootContent {
  if (node.type !== 'html') return node
  const text = { type: 'text', value: node.value } as const
  return HOLD_BLOCKS.has(parent.type) ? { type: 'paragraph', children: [text] } : text
}

/** The adapter gets a tree, since a ping can be spelled with entities or escapes, or be put together from two nodes. */
function treeOf(part: string): AdapterPostableMessage {
  const ast = parsed(part)
  for (const node of nodesIn(ast)) {
    if ('children' in node) Object.assign(node, { children: node.children.map((child) => withoutHtml(child, node)) })
    if ('value' in node)
      node.value = isCode(node) ? withoutGroupPings(node.value) : inert(node.value).replace(UNFINISHED, `$&${BREAK}`)
    if ('url' in node) node.url = withoutGroupPings(node.url).replace(/[<>|]/g, encodeURIComponent)
    if ('alt' in node) node.alt &&= inert(node.alt)
    if ('title' in node) node.title &&= inert(node.title)
    if ('lang' in node && !LANGUAGE.test(node.lang ?? '')) node.lang = null
  }
  return { ast }
}

/** For an adapter that turns Markdown into its service's format. */
export const MARKDOWN: Syntax = {
  blocksOf: (markdown) => parsed(markdown).children.map((node) => blockOf(node, markdown)),
  escape: escaped,
  postable: treeOf,
}

/** Text as posts. A cut falls between blocks if it can, and a code block that is cut is closed and reopened. */
export const partsOf = (blocks: readonly Block[], maxBytes: number): string[] =>
  packed(
    blocks.flatMap((block) => piecesOf(block, maxBytes)),
    maxBytes,
  )

function piecesOf({ text, fence }: Block, maxBytes: number): string[] {
  const framed = (piece: string): string =>
    fence ? `${fence[0]}\n${piece.replace(/\n$/, '')}\n${fence[1]}` : piece.trimEnd()
  return splitText(withoutGroupPings(text), maxBytes - sizeOf(framed('')))
    .filter((piece) => piece.trim() !== '')
    .map(framed)
}
