import { isUtf8 } from 'node:buffer'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'

/** What a byte turns into that is no text in its encoding. */
export const UNREADABLE = '\uFFFD'
/** Latin letters in UTF-16, when no mark says that it is. */
const ZERO_HALVES = /\0[^\0]\0/

export interface Decoded {
  /** Without the byte order mark. */
  text: string
  /** Set if the text may not be what was written: a clause with the cause, and what to do about it. */
  doubt?: string
}

/**
 * A file as text: UTF-8, or UTF-16 where a byte order mark says so. No other encoding is guessed, since the same bytes
 * are different words in each.
 */
export function decode(bytes: Uint8Array): Decoded {
  const text = legacyHookDecode(bytes)
  const doubted = (cause: string): Decoded => ({
    text,
    doubt: `${cause}, so save the file again with the encoding UTF-8`,
  })
  if (ZERO_HALVES.test(text)) return doubted('it has zero bytes, as UTF-16 without a byte order mark does')
  const unreadableAt = text.indexOf(UNREADABLE)
  if (unreadableAt < 0 || isUtf8(bytes)) return { text }
  const line = text.slice(0, unreadableAt).split(/\r\n?|\n/).length
  return doubted(`line ${line} has a character in another encoding, such as Windows-1252 ("ANSI")`)
}
