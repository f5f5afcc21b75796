import { causeOf, refuse } from '../core/errors.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

const tooLarge = (mostBytes: number): never => refuse('too_large', `A request can be ${mostBytes} bytes at most.`)

/** The size that a request declares; undefined if it is sent in chunks. One that is too large is refused unread. */
export function declaredBytes(request: Request, mostBytes: number): number | undefined {
  const bytes = Number(request.headers.get('content-length') ?? Number.NaN)
  if (bytes > mostBytes) tooLarge(mostBytes)
  return Number.isNaN(bytes) ? undefined : bytes
}

async function readBytes(request: Request, mostBytes: number): Promise<Uint8Array | ArrayBuffer> {
  if (declaredBytes(request, mostBytes) !== undefined) return request.arrayBuffer()
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of request.body ?? []) {
    bytes += chunk.length
    if (bytes > mostBytes) tooLarge(mostBytes)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** A request's JSON. No body at all reads as `{}`. */
export async function readJson(request: Request, mostBytes: number): Promise<unknown> {
  const bytes = await readBytes(request, mostBytes)
  try {
    const text = utf8.decode(bytes)
    return text.trim() === '' ? {} : JSON.parse(text)
  } catch (error) {
    return refuse('invalid_input', `The body is not JSON in UTF-8: ${causeOf(error)}`)
  }
}
