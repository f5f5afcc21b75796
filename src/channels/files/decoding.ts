import { refuse } from '../../core/errors.ts'

const SAMPLE_BYTES = 512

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

/** A text file as any editor saves it, with plain line ends and spaces. */
export function decodeText(bytes: Buffer): string {
  const text = decodeBytes(bytes)
    .replace(/\r{0,2}\n|[\r\u0085\u2028\u2029]/g, '\n')
    .replace(/[\u00a0\u202f]/g, ' ')
    .replace(/[\ufeff\u200b]/g, '')
    // Padding, and the end-of-file mark of DOS.
    .replace(/(?<!\p{Cc})\p{Cc}+$/u, '')
  if (/^(?:\{\\rtf|%PDF-|<!doctype html|<html)/i.test(text) || /[^\P{Cc}\t\n\f]/u.test(text))
    refuse('invalid_input', 'It is not plain text. Save it again as plain text, not as a document or rich text.')
  return text
}
