import { createReadStream } from 'node:fs'
import { resolve } from 'node:path'
import { unescape as unescapePercent } from 'node:querystring'
import { causeOf } from '../../core/errors.ts'

const MOST_BYTES = 10 * 1024 * 1024
const TIME_LIMIT_MS = 10_000

const isAddress = (source: string): boolean => source.includes('://')

/** A published calendar's address is its password, so only the host is ever shown. */
export const nameOfSource = (source: string): string =>
  isAddress(source) ? `at ${URL.parse(source)?.host || 'this address'}` : source

async function download(source: string, signal: AbortSignal): Promise<AsyncIterable<Uint8Array>> {
  const url = URL.parse(source.trim().replace(/^webcal:/i, 'https:'))
  if (!url || !/^https?:$/.test(url.protocol)) throw new Error('it is no http, https or webcal address')
  const login = Buffer.from(unescapePercent(`${url.username}:${url.password}`)).toString('base64')
  const headers: Record<string, string> = url.username ? { authorization: `Basic ${login}` } : {}
  url.username = url.password = ''
  const response = await fetch(url, { signal, headers })
  if (response.ok && response.body) return response.body
  await response.body?.cancel()
  throw new Error(`it answered ${response.status}`)
}

/** `fetch` says only that it failed, and a host with several addresses fails without a message. */
function innermostCause(error: unknown): string {
  if (error instanceof AggregateError) return innermostCause(error.errors[0])
  return error instanceof TypeError && error.cause ? innermostCause(error.cause) : causeOf(error)
}

/** The content of an ICS file or address, within limits on size and time. */
export async function loadSource(source: string, dir: string, closing?: AbortSignal): Promise<Buffer> {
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
    throw new Error(innermostCause(error))
  }
  return Buffer.concat(chunks)
}
