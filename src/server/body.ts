import { causeOf, refuse } from '../core/errors.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Told how much of a body is in memory, or is about to be. It throws to refuse the rest. */
export type SizeCheck = (bytes: number) => void

const brokeOff = (error: unknown): never =>
  refuse('invalid_input', `The body could not be read to its end: ${causeOf(error)}`)

export function declaredBytesOf(request: Request): number | undefined {
  const bytes = Number(request.headers.get('content-length') ?? Number.NaN)
  return Number.isNaN(bytes) ? undefined : bytes
}

/** A request's body as it comes. */
export async function* chunksOf({ body }: Request): AsyncGenerator<Uint8Array> {
  try {
    yield* body?.values({ preventCancel: true }) ?? []
  } catch (error) {
    brokeOff(error)
  } finally {
    // Any rest is read and dropped: left unread, it would fail the next request on this connection.
    body?.pipeTo(new WritableStream()).catch(() => {})
  }
}

async function receive(request: Request, checkSize: SizeCheck): Promise<Uint8Array | ArrayBuffer> {
  const declaredBytes = declaredBytesOf(request)
  if (declaredBytes !== undefined) {
    checkSize(declaredBytes)
    return request.arrayBuffer().catch(brokeOff)
  }
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of chunksOf(request)) {
    bytes += chunk.length
    checkSize(bytes)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

/** A request's JSON. No body at all reads as `{}`. */
export async function readJson(request: Request, checkSize: SizeCheck): Promise<unknown> {
  const bytes = await receive(request, checkSize)
  try {
    const text = utf8.decode(bytes)
    return text.trim() === '' ? {} : JSON.parse(text)
  } catch (error) {
    return refuse('invalid_input', `The body is not JSON in UTF-8: ${causeOf(error)}`)
  }
}
