import { createReadStream } from 'node:fs'
import { resolve } from 'node:path'
import { causeOf } from '../../core/errors.ts'
import { decodeCalendar } from './encoding.ts'

const MOST_BYTES = 10 * 1024 * 1024
const TIME_LIMIT_MS = 10_000

const isAddress = (source: string): boolean => /^(?:https?|webcal):\/\//i.test(source)

/** A published calendar's address is its password, so only the host is ever shown. */
export const nameOfSource = (source: string): string =>
  isAddress(source) && URL.canParse(source) ? `at ${new URL(source).host}` : source

async function download(source: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const url = new URL(source.replace(/^webcal:/i, 'https:'))
  const login = Buffer.from(decodeURIComponent(`${url.username}:${url.password}`)).toString('base64')
  const headers: Record<string, string> = url.username ? { authorization: `Basic ${login}` } : {}
  url.username = url.password = ''
  const response = await fetch(url, { signal, headers })
  if (response.ok && response.body) return response.body
  await response.body?.cancel()
  throw new Error(`it answered ${response.status}`)
}

/** The text of an ICS file or address, within limits on size and time. */
export async function loadSource(source: string, dir: string, closing?: AbortSignal): Promise<string> {
  const timeout = AbortSignal.timeout(TIME_LIMIT_MS)
  const signal = closing ? AbortSignal.any([timeout, closing]) : timeout
  const chunks: Uint8Array[] = []
  let bytes = 0
  try {
    const stream = isAddress(source)
      ? await download(source, signal)
      : createReadStream(resolve(dir, source), { signal })
    for await (const chunk of stream) {
      bytes += chunk.length
      if (bytes > MOST_BYTES) throw new Error(`it is over ${MOST_BYTES / 1024 / 1024} MiB`)
      chunks.push(chunk)
    }
  } catch (error) {
    if (timeout.aborted) throw new Error(`it took over ${TIME_LIMIT_MS / 1000} s to load`)
    throw new Error(causeOf((error instanceof TypeError && error.cause) || error))
  }
  return decodeCalendar(Buffer.concat(chunks))
}
