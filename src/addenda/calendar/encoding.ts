import { isUtf8 } from 'node:buffer'

const BYTE_ORDER_MARKS: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' }

/** ICS is UTF-8, but Windows programs also save it as UTF-16 or in their Western code page. */
export function decodeCalendar(bytes: Buffer): string {
  const marked = BYTE_ORDER_MARKS[bytes.toString('hex', 0, 2)]
  if (marked) return new TextDecoder(marked).decode(bytes)
  // A fold may fall inside a character, so lines are joined before they are decoded.
  const unfolded = Buffer.from(bytes.toString('latin1').replace(/\r?\n[ \t]/g, ''), 'latin1')
  const text = new TextDecoder().decode(unfolded)
  // One character that was cut short doesn't make the others Western.
  const hasUtf8 = isUtf8(unfolded) || /[^\p{ASCII}\uFFFD]/u.test(text)
  return hasUtf8 ? text : new TextDecoder('windows-1252').decode(unfolded)
}
