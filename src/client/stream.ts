import { createParser } from 'eventsource-parser'
import { Backoff } from './backoff.ts'
import { isTransient } from './errors.ts'
import type { Http } from './http.ts'
import type { StreamOptions } from './types.ts'

/** The server pings every 15 s. A connection that stays silent for this long has died unnoticed. */
const SILENCE_MS = 40_000

/** One connection's frames, grouped as they arrive. The first group is empty, and says that it is open. */
export async function* readStream<Frame>(http: Http, path: string, signal?: AbortSignal): AsyncGenerator<Frame[]> {
  const connection = new AbortController()
  const hangUp = (): void => connection.abort()
  async function unlessSilent<Result>(waiting: Promise<Result>): Promise<Result> {
    const watchdog = setTimeout(hangUp, SILENCE_MS)
    return waiting.finally(() => clearTimeout(watchdog))
  }

  if (signal?.aborted) return
  signal?.addEventListener('abort', hangUp)
  try {
    const init = { headers: { accept: 'text/event-stream' }, cache: 'no-store', signal: connection.signal } as const
    const { body, headers } = await unlessSilent(http.open(path, init))
    if (!body || !headers.get('content-type')?.startsWith('text/event-stream')) return http.lost('no event stream')
    const reader = body.pipeThrough(new TextDecoderStream(), { signal: connection.signal }).getReader()
    const frames: Frame[] = []
    const parser = createParser({ onEvent: ({ data }) => data && frames.push(JSON.parse(data)) })
    yield []
    for (;;) {
      const { done, value } = await unlessSilent(reader.read()).catch((cause: unknown) => http.lost(cause))
      if (done) return
      parser.feed(value)
      if (frames.length > 0) yield frames.splice(0)
    }
  } finally {
    signal?.removeEventListener('abort', hangUp)
    hangUp()
  }
}

/** The frames of one connection after another. `path` is asked anew for each, so that it can resume. */
export async function* keepStreaming<Frame>(
  http: Http,
  path: () => string,
  { signal, onConnection }: StreamOptions,
): AsyncGenerator<Frame> {
  const backoff = new Backoff()
  while (!signal?.aborted) {
    try {
      for await (const frames of readStream<Frame>(http, path(), signal)) {
        if (frames.length === 0) onConnection?.('live')
        backoff.reset()
        yield* frames
      }
    } catch (error) {
      if (!isTransient(error)) throw error
    }
    if (signal?.aborted) return
    onConnection?.('reconnecting')
    await backoff.wait(signal)
  }
}

/** A browser opens six plain HTTP connections to a host, for all its tabs together. Commands need some of them. */
const SLOTS = 3

interface Browser {
  document?: unknown
  navigator?: {
    locks?: { request<Result>(name: string, options: { ifAvailable: true }, use: (lock: unknown) => Result): Result }
  }
}

/** Runs `stream` if the browser has a connection to spare for it, and says whether it did. */
export async function withStreamSlot(url: string, stream: () => Promise<void>): Promise<boolean> {
  const { document, navigator } = globalThis as unknown as Browser
  const locks = document && url.startsWith('http:') ? navigator?.locks : undefined
  if (!locks) return stream().then(() => true)
  for (let slot = 0; slot < SLOTS; slot++) {
    const ran = await locks.request(`turnwise stream ${slot} ${url}`, { ifAvailable: true }, async (lock) =>
      lock ? stream().then(() => true) : false,
    )
    if (ran) return true
  }
  return false
}
