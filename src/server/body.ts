import { causeOf, refuse, TurnwiseError } from '../core/errors.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Told how large a body is, or has grown so far. It throws to refuse the rest. */
export type SizeCheck = (bytes: number) => void

async function receive(request: Request, checkSize: SizeCheck): Promise<Uint8Array | ArrayBuffer> {
  const declaredBytes = Number(request.headers.get('content-length') ?? Number.NaN)
  if (!Number.isNaN(declaredBytes)) {
    checkSize(declaredBytes)
    return request.arrayBuffer()
  }
  const chunks: Uint8Array[] = []
  let bytes = 0
  try {
    for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
      bytes += chunk.length
      checkSize(bytes)
      chunks.push(chunk)
    }
  } catch (error) {
    // The rest is read and dropped: left unread, it would fail the next request on this connection.
    request.body?.pipeTo(new WritableStream()).catch(() => {})
    throw error
  }
  return Buffer.concat(chunks)
}

/** A request's JSON. No body at all reads as `{}`. */
export async function readJson(request: Request, checkSize: SizeCheck): Promise<unknown> {
  let bytes: Uint8Array | ArrayBuffer
  try {
    bytes = await receive(request, checkSize)
  } catch (error) {
    if (error instanceof TurnwiseError) throw error
    return refuse('invalid_input', `The body could not be read to its end: ${causeOf(error)}`)
  }
  try {
    const text = utf8.decode(bytes)
    return text.trim() === '' ? {} : JSON.parse(text)
  } catch (error) {
    return refuse('invalid_input', `The body is not JSON in UTF-8: ${causeOf(error)}`)
  }
}
