/** Controls, format marks, odd spaces and blanks: whatever shows as nothing, or reorders what is around it. */
const HIDDEN = /(?![\n\t ])[\p{Cc}\p{Cf}\p{Cs}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u
/** A joiner or selector that is part of an emoji hides nothing. */
const EMOJI = /\p{Extended_Pictographic}(?:\uFE0F|\p{Emoji_Modifier})?(?:\u200D\p{Extended_Pictographic}\uFE0F?)*/u
const EMOJI_OR_HIDDEN = new RegExp(`${EMOJI.source}|(${HIDDEN.source})`, 'gu')

export interface TextPiece {
  offset: number
  text: string
  /** If set, `text` names the character, as in `U+202E`. */
  isHidden: boolean
}

const nameOf = (character: string): string =>
  `U+${(character.codePointAt(0) ?? 0).toString(16).toUpperCase().padStart(4, '0')}`

export function splitHidden(text: string): TextPiece[] {
  const pieces: TextPiece[] = []
  let offset = 0
  for (const { 1: hidden, index } of text.matchAll(EMOJI_OR_HIDDEN)) {
    if (hidden === undefined) continue
    if (index > offset) pieces.push({ offset, text: text.slice(offset, index), isHidden: false })
    pieces.push({ offset: index, text: nameOf(hidden), isHidden: true })
    offset = index + hidden.length
  }
  return offset < text.length ? [...pieces, { offset, text: text.slice(offset), isHidden: false }] : pieces
}

/** Whether any text in a JSON value, keys included, has a hidden character. */
export function hasHidden(value: unknown): boolean {
  if (typeof value === 'string') return splitHidden(value).some(({ isHidden }) => isHidden)
  return typeof value === 'object' && value !== null && Object.entries(value).flat().some(hasHidden)
}

/** JSON for editing, with hidden characters written as escapes. It parses to the same value. */
export function toVisibleJson(value: unknown): string {
  const escaped = (unit: string): string => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`
  return JSON.stringify(value, null, 2).replace(EMOJI_OR_HIDDEN, (match, hidden) =>
    hidden === undefined ? match : match.split('').map(escaped).join(''),
  )
}

// biome-ignore lint/suspicious/noControlCharactersInRegex: these are the escapes to remove.
const TERMINAL_ESCAPE = /\u001b(?:\[[0-?]*[ -/]*[@-~]|\][^\u0007\u001b]*(?:\u0007|\u001b\\))/g

/** A program's output as a terminal would leave it: no colour codes, and a progress line's last state only. */
export function plainOutput(text: string): string {
  const lastState = (line: string): string => line.split('\r').findLast((part) => part !== '') ?? ''
  return text.replace(TERMINAL_ESCAPE, '').split('\n').map(lastState).join('\n').trimEnd()
}
