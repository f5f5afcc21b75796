// Finding one's way in JSON that is too large to parse at once, or not yet known to be harmless.

const QUOTE = 0x22
const BACKSLASH = 0x5c
const COMMA = 0x2c
/** With this bit set, brackets read as braces. */
const AS_BRACE = 0x20
const OPENING = 0x7b
const CLOSING = 0x7d

/** Where the string ends that begins at `start`. */
function endOfString(json: Buffer, start: number): number {
  const quote = json.indexOf(QUOTE, start + 1)
  if (quote < 0) return json.length
  if (json[quote - 1] !== BACKSLASH) return quote
  let index = start + 1
  while (index < json.length && json[index] !== QUOTE) index += json[index] === BACKSLASH ? 2 : 1
  return index
}

/** Calls back at each comma and bracket outside strings, until the callback gives false. */
function scan(json: Buffer, onMark: (mark: 'comma' | 'opening' | 'closing', index: number) => boolean): void {
  for (let index = 0, goesOn = true; goesOn && index < json.length; index++) {
    const byte = json[index] as number
    if (byte === QUOTE) index = endOfString(json, index)
    else if (byte === COMMA) goesOn = onMark('comma', index)
    else if ((byte | AS_BRACE) === OPENING) goesOn = onMark('opening', index)
    else if ((byte | AS_BRACE) === CLOSING) goesOn = onMark('closing', index)
  }
}

/** Whether it has more values than this, by its commas and opening brackets. */
export function hasMoreValues(json: Buffer, most: number): boolean {
  if (json.length <= most) return false
  let values = 0
  scan(json, (mark) => mark === 'closing' || ++values <= most)
  return values > most
}

/** The items of an array that is not empty. */
export function itemsOf(json: Buffer): Buffer[] {
  const items: Buffer[] = []
  let depth = 0
  let start = 0
  scan(json, (mark, index) => {
    if (depth === 1 && mark !== 'opening') items.push(json.subarray(start, index))
    if (depth === 0 || (depth === 1 && mark === 'comma')) start = index + 1
    if (mark !== 'comma') depth += mark === 'opening' ? 1 : -1
    return true
  })
  return items
}
