import { type Block, blocksOf, fenced } from '../toolkit/markdown.ts'
import { packed, sizeOf, splitText } from '../toolkit/split.ts'

/** A section takes 3,000 characters, and an edit's `text` 4,000. */
const LARGEST_TEXT_BYTES = 3000
const FENCES_BYTES = sizeOf(fenced(''))

const ENTITIES: Record<string, string> = { '&': '&amp;', '<': '&lt;', '>': '&gt;' }
const CHARACTERS = Object.fromEntries(Object.entries(ENTITIES).map(([sign, entity]) => [entity, sign]))

const ADDRESS = /https?:\/\/(?:[^\s<>|()`]|\([^\s<>|()`]*\))+(?<![.,:;!?'"\]*_~])/
const PLAIN_PARTS = new RegExp(`(?<address>${ADDRESS.source})|[&<>]`, 'g')
const LINK = /<(?<link>(?:https?:\/\/|mailto:)[^\s<>|]+\|[^<>]+)>/
const MARKED_PARTS = new RegExp(`\`[^\`\\n]+\`|${LINK.source}|${PLAIN_PARTS.source}`, 'gi')

/** Every mention starts with "<", so no text that has been through this can ping anybody. */
export const escaped = (text: string): string => text.replace(/[&<>]/g, (sign) => ENTITIES[sign] ?? sign)

/** Slack is told to find no names in a text, and then finds no addresses either. */
function withLinks(text: string, parts: RegExp): string {
  return text.replace(parts, (part: string, ...rest: unknown[]) => {
    const { link, address } = rest.at(-1) as { link?: string; address?: string }
    const target = link ?? address
    return target === undefined ? escaped(part) : `<${escaped(target)}>`
  })
}

const asCode = (text: string): string => fenced(escaped(text))

/** Slack's marks are those of Google Chat, but it has no lists. */
const asProse = (text: string): string => withLinks(text.replace(/^((?:> )* *)\* /gm, '$1• '), MARKED_PARTS).trimEnd()

const asPlain = (text: string): string => withLinks(text, PLAIN_PARTS).trimEnd()

/** A text is cut before it is escaped, so that no cut falls inside an entity. */
function piecesOf(text: string, write: (piece: string) => string, maxBytes: number): string[] {
  return splitText(text, maxBytes).flatMap((piece) => {
    const written = write(piece)
    if (sizeOf(written) > LARGEST_TEXT_BYTES) return piecesOf(piece, write, Math.floor(maxBytes * 0.7))
    return piece.trim() === '' ? [] : [written]
  })
}

/** Text as posts in Slack's `mrkdwn`. A block of code that is cut is closed and reopened. */
export function formatText(text: string, syntax: 'markdown' | 'plain'): string[] {
  const [blocks, asText]: [Block[], typeof asPlain] =
    syntax === 'markdown' ? [blocksOf(text), asProse] : [[{ text }], asPlain]
  const pieces = blocks.flatMap((block) =>
    piecesOf(block.text, block.isCode ? asCode : asText, LARGEST_TEXT_BYTES - FENCES_BYTES),
  )
  return packed(pieces, LARGEST_TEXT_BYTES)
}

/** Slack sends emoji by name, and these can be a go-ahead. */
const EMOJI: Record<string, string> = { '+1': '👍', thumbsup: '👍', ok_hand: '👌', white_check_mark: '✅' }

export const mentionsIn = (text: string): string[] => [
  ...new Set([...text.matchAll(/<@(\w+)[|>]/g)].flatMap(([, id]) => id ?? [])),
]

/** A message's text as its sender saw it. `names` has the members that it mentions. */
export function readText(text: string, names: ReadonlyMap<string, string | undefined>): string {
  const shown = (_: string, target: string, label?: string): string => {
    const name = target.slice(1)
    if (target.startsWith('@')) return `@${escaped(names.get(name) ?? '') || label || name}`
    if (target.startsWith('#')) return `#${label || name}`
    if (target.startsWith('!')) return label || `@${name}`
    const isOwnLabel = target.replace(/^(?:https?:\/\/|mailto:|tel:)/, '') === label || target === label
    return label ? (isOwnLabel ? label : `${label} (${target})`) : target
  }
  return text
    .replace(/<([^<>|]+)(?:\|([^<>]*))?>/g, shown)
    .replace(/:(\+1|thumbsup|ok_hand|white_check_mark):(?::skin-tone-\d:)?/g, (all, name: string) => EMOJI[name] ?? all)
    .replace(/&(?:amp|lt|gt);/g, (entity) => CHARACTERS[entity] ?? entity)
    .trim()
}
