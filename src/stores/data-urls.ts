const BASE64 = /^[\w+/\s-]*(?:=\s*){0,2}$/

export const isDataUrl = (url: string): boolean => /^data:/i.test(url)

/** The content of a `data:` URL; undefined if it is none, or if decoding it would drop some of it. */
export function decodeDataUrl(url: string): Buffer | undefined {
  const comma = isDataUrl(url) ? url.indexOf(',') : -1
  if (comma < 0) return undefined
  const body = url.slice(comma + 1)
  if (!/;\s*base64$/i.test(url.slice(0, comma).trimEnd())) return decodePercents(body)
  return decodeBase64(body.includes('%') ? decodePercents(body).toString('latin1') : body)
}

/** Node's decoder skips what is not base64, so the length of what it gives tells whether it has dropped anything. */
function decodeBase64(text: string): Buffer | undefined {
  const content = Buffer.from(text, 'base64')
  const padding = text.endsWith('==') ? 2 : Number(text.endsWith('='))
  const digits = text.length - padding
  const isAscii = Buffer.byteLength(text) === text.length
  if (isAscii && digits % 4 !== 1 && content.length === Math.floor((digits * 3) / 4)) return content
  return BASE64.test(text) && text.replace(/[\s=]+/g, '').length % 4 !== 1 ? content : undefined
}

export function encodeDataUrl(mediaType: string, content: Uint8Array): string {
  // A comma would end the type, and make the rest of it content.
  const type = mediaType.includes(',') ? 'application/octet-stream' : mediaType
  return `data:${type};base64,${asBuffer(content).toString('base64')}`
}

export const asBuffer = ({ buffer, byteOffset, byteLength }: Uint8Array): Buffer =>
  Buffer.from(buffer, byteOffset, byteLength)

/** Node's own decoders give text, which loses every byte that is not UTF-8. */
function decodePercents(text: string): Buffer {
  const bytes = Buffer.from(text)
  let length = 0
  for (let index = 0; index < bytes.length; index++) {
    const digits = bytes[index] === 0x25 ? bytes.toString('latin1', index + 1, index + 3) : ''
    const isEscape = digits !== '' && /^[\da-f]{2}$/i.test(digits)
    bytes[length++] = isEscape ? Number.parseInt(digits, 16) : bytes.readUInt8(index)
    if (isEscape) index += 2
  }
  return bytes.subarray(0, length)
}
