import { refuse } from '../core/errors.ts'
import type { RuntimeHost } from '../runtime/host.ts'

const PING_EVERY_MS = 15_000
const PING = ': ping\n\n'

const encoder = new TextEncoder()

export const frame = (data: unknown, id?: number): string =>
  `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`

export interface StreamOptions {
  /** When the caller's token expires, which ends the stream. */
  untilMs?: number
  headers?: Record<string, string>
}

/** The server's open event streams. Each is read only as fast as its viewer takes it, so a slow one costs no memory. */
export class EventStreams {
  readonly #host: RuntimeHost
  readonly #open = new Set<AbortController>()

  constructor(host: RuntimeHost) {
    this.#host = host
  }

  get size(): number {
    return this.#open.size
  }

  /** A response that sends the text that `produce` yields. Its signal is aborted when the stream is over. */
  respond(
    request: Request,
    produce: (signal: AbortSignal) => AsyncIterable<string>,
    { untilMs, headers }: StreamOptions = {},
  ): Response {
    const init = {
      headers: {
        'content-type': 'text/event-stream',
        'cache-control': 'no-store',
        'x-accel-buffering': 'no',
        ...headers,
      },
    }
    if (request.method === 'HEAD') return new Response(null, init)
    const { clock, config } = this.#host
    if (this.#open.size >= config.server.streams)
      refuse('overloaded', 'The server has too many open streams. Try again in a moment.')

    const ending = new AbortController()
    const chunks = produce(ending.signal)[Symbol.asyncIterator]()
    const end = (): void => ending.abort()
    const cancelExpiry =
      untilMs === undefined ? undefined : clock.after(untilMs - clock.now(), end, { background: true })
    let cancelPing: () => void
    let isCancelled = false
    this.#open.add(ending)
    ending.signal.addEventListener('abort', () => {
      this.#open.delete(ending)
      cancelPing()
      cancelExpiry?.()
      chunks.return?.().catch(() => {})
    })

    const body = new ReadableStream<Uint8Array>({
      start(controller) {
        const ping = (): void => {
          if ((controller.desiredSize ?? 0) > 0) controller.enqueue(encoder.encode(PING))
          cancelPing = clock.after(PING_EVERY_MS, ping, { background: true })
        }
        ping()
      },
      async pull(controller) {
        // After a failure the viewer resumes from its last event, as after any other break.
        const chunk = await chunks.next().catch(() => undefined)
        if (isCancelled) return
        if (chunk && !chunk.done) return controller.enqueue(encoder.encode(chunk.value))
        end()
        controller.close()
      },
      cancel() {
        isCancelled = true
        end()
      },
    })
    return new Response(body, init)
  }

  closeAll(): void {
    for (const ending of this.#open) ending.abort()
  }
}
