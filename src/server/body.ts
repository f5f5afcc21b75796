import { causeOf, refuse } from '../core/errors.ts'
import type { Pacer } from '../runtime/limits/pacer.ts'
import { hasMoreValues } from '../stores/json-bytes.ts'

const utf8 = new TextDecoder('utf-8', { fatal: true })

/** Parsing takes its time and memory by the values, not by the bytes. */
const MOST_VALUES = 50_000
const LIGHT_BYTES = 64 * 1024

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

async function receive(request: Request, checkSize: SizeCheck): Promise<Buffer> {
  const declaredBytes = declaredBytesOf(request)
  if (declaredBytes !== undefined) {
    checkSize(declaredBytes)
    return Buffer.from(await request.arrayBuffer().catch(brokeOff))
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

export const refuseValues = (most: number): never =>
  refuse('too_large', `A request can have ${most} JSON values at most.`)

/** A request's JSON. No body at all reads as `{}`. Others have their turn between the steps of reading a large one. */
export async function readJson(
  request: Request,
  checkSize: SizeCheck,
  pacer: Pacer,
  mostValues = MOST_VALUES,
): Promise<unknown> {
  const bytes = await receive(request, checkSize)
  if (bytes.length > LIGHT_BYTES) await pacer.turn()
  if (hasMoreValues(bytes, mostValues)) refuseValues(mostValues)
  try {
    const text = utf8.decode(bytes)
    if (bytes.length > LIGHT_BYTES) await pacer.turn()
    const body: unknown = text.trim() === '' ? {} : JSON.parse(text)
    if (bytes.length > LIGHT_BYTES) await pacer.turn()
    return body
  } catch (error) {
    return refuse('invalid_input', `The body is not JSON in UTF-8: ${causeOf(error)}`)
  }
}
