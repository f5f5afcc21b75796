/** Colour codes are common in a tool's output and mean nothing, so they go without a trace. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: finding them is the point
const COLOUR_CODE = /\x1b\[[\d;:]*m/g
/** What a terminal acts on, and what reorders the text around it. */
const ACTIVE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069\u2028\u2029]/gu

const hexOf = (character: string): string => character.charCodeAt(0).toString(16).padStart(4, '0')

function standIn(character: string): string {
  const code = character.charCodeAt(0)
  return code < 0x20 ? String.fromCharCode(0x2400 + code) : `<U+${hexOf(character).toUpperCase()}>`
}

/** Text with each control character made visible, and nothing left out: for what is about to be approved. */
export const verbatim = (text: string): string => text.toWellFormed().replace(ACTIVE, standIn)

/** Somebody's text, safe to write to a terminal. */
export const printable = (text: string): string => verbatim(text.replace(COLOUR_CODE, '').replace(/\r\n?/g, '\n'))

export const oneLine = (text: string): string => printable(text).replace(/\s+/g, ' ').trim()

/** Compact JSON text with the same value, and nothing in it that a terminal acts on. */
export const printableJson = (json: string): string => json.replace(ACTIVE, (character) => `\\u${hexOf(character)}`)

export const jsonLine = (value: unknown): string => `${printableJson(JSON.stringify(value))}\n`

/** Says something to the person, apart from the output that a script reads. */
export function tell(text: string): void {
  process.stderr.write(`${printable(text)}\n`)
}
