import { stripVTControlCharacters } from 'node:util'
import { refuse } from '../../core/errors.ts'
import { decode } from '../../text-encoding.ts'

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
