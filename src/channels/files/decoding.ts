import { stripVTControlCharacters } from 'node:util'
import { refuse } from '../../core/errors.ts'

const SAMPLE_BYTES = 512
const LINE_END = /\r{0,2}\n|[\v\f\r\u0085\u2028\u2029]/g
const CONTROL = /[^\P{Cc}\t\n]+/gu
const PADDING = /(?<!\p{Cc})\p{Cc}+$/u
const DOCUMENT = /^(?:\{\\rtf|%PDF-|PK\p{Cc}|<!doctype html|<html)/iu

function wideEncoding(bytes: Buffer): string | undefined {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return 'utf-16le'
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return 'utf-16be'
  // Without a byte-order mark, the zero halves of Latin letters give the order away.
  const sample = bytes.subarray(0, SAMPLE_BYTES)
  const zeros = (parity: number): number => sample.filter((byte, index) => byte === 0 && index % 2 === parity).length
  if (zeros(1) > sample.length / 8 && zeros(0) < zeros(1) / 4) return 'utf-16le'
  return zeros(0) > sample.length / 8 && zeros(1) < zeros(0) / 4 ? 'utf-16be' : undefined
}

function decodeBytes(bytes: Buffer): string {
  const wide = wideEncoding(bytes)
  if (wide) return new TextDecoder(wide).decode(bytes)
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch {
    return new TextDecoder('windows-1252').decode(bytes).replace(/^ï»¿/, '')
  }
}

const normalized = (text: string): string =>
  stripVTControlCharacters(text)
    .replace(LINE_END, '\n')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\ufeff\u200b]/g, '')

/** With plain line ends and spaces, and without colours or control codes: as it will be when it is read back. */
export const plainText = (text: string): string => normalized(text).replace(CONTROL, '')

/** A text file as any editor saves it, as plain text. */
export function decodeText(bytes: Buffer, mostLines?: number): string {
  const decoded = decodeBytes(bytes)
  if (mostLines !== undefined && decoded.split(LINE_END, mostLines + 2).length > mostLines + 1)
    refuse('too_large', `It can have ${mostLines} lines at most. Shorten it.`)
  const text = normalized(decoded)
  const unpadded = text.replace(PADDING, '')
  const isBinary = unpadded.length - unpadded.replace(CONTROL, '').length > 1 + text.length / 50
  if (isBinary || DOCUMENT.test(text))
    refuse('invalid_input', 'It is not plain text. Save it again as plain text, not as a document or rich text.')
  return text.replace(CONTROL, '')
}
