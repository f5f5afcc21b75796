import { type Block, blocksOf, fenced } from '../toolkit/markdown.ts'
import { packed, splitText } from '../toolkit/split.ts'

/** Chat takes 32,000 bytes a message. The rest is for the thread's name, and for fences that a cut adds. */
const LARGEST_TEXT_BYTES = 30_000

/** Breaks `<users/all>` and its kin with a space of no width. It comes last, so that no conversion can put one together. */
export const withoutPings = (text: string): string => text.replace(/<(?=\s*(?:users\/|chat-user))/gi, '<\u200b')

/** Plain text may hold anybody's name or words, which must not become a link that hides where it leads. */
const withoutLinks = (text: string): string => text.replace(/<(?=[^\s<>|]+\|)/g, '<\u200b')

/** Text as Chat messages. A cut falls between blocks if it can, and a code block that is cut is closed and reopened. */
export function formatText(text: string, syntax: 'markdown' | 'plain', maxBytes = LARGEST_TEXT_BYTES): string[] {
  const blocks: Block[] = syntax === 'markdown' ? blocksOf(text) : [{ text: withoutLinks(text) }]
  const pieces = blocks.flatMap((block) => piecesOf(block, maxBytes))
  return packed(pieces, maxBytes)
}

function piecesOf({ text, isCode }: Block, maxBytes: number): string[] {
  const pieces = splitText(withoutPings(text), maxBytes).filter((piece) => piece.trim() !== '')
  return pieces.map((piece) => (isCode ? fenced(piece) : piece.trimEnd()))
}
