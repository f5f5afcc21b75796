import { isUtf8 } from 'node:buffer'
import { stripVTControlCharacters } from 'node:util'
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js'
import { refuse } from './core/errors.ts'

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

const LINE_END = /\r{0,2}\n|[\v\f\r\u0085\u2028\u2029]/g
const CONTROL = /[^\P{Cc}\t\n]+/gu
const PADDING = /(?<!\p{Cc})\p{Cc}+$/u
const DOCUMENT = /^(?:\{\\rtf|%PDF-|PK\p{Cc}|<!doctype html|<html)/iu

const normalized = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(LINE_END, '\n')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\ufeff\u200b]/g, '')

/** With plain line ends and spaces, and without colours or control codes: as it will be when it is read back. */
export const plainText = (text: string): string => normalized(text).replace(CONTROL, '')

/** A file that a person saved, as plain text. One that may not say what they wrote is refused with the cause. */
export function decodeText(bytes: Buffer, mostLines?: number): string {
  const { text: decoded, doubt } = decode(bytes)
  if (mostLines !== undefined && decoded.split(LINE_END, mostLines + 2).length > mostLines + 1)
    refuse('too_large', `It can have ${mostLines} lines at most. Shorten it.`)
  const text = normalized(decoded)
  if (doubt && !DOCUMENT.test(text)) refuse('invalid_input', `It is not plain text in UTF-8: ${doubt}.`)
  const unpadded = text.replace(PADDING, '')
  const isBinary = unpadded.length - unpadded.replace(CONTROL, '').length > 1 + text.length / 50
  if (isBinary || DOCUMENT.test(text))
    refuse('invalid_input', 'It is not plain text. Save it again as plain text, not as a document or rich text.')
  return text.replace(CONTROL, '')
}
