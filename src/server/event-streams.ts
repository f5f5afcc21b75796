import { refuse } from '../core/errors.ts'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import type { Credential, Credentials } from './credentials.ts'
import { mayEnter } from './entering.ts'
import { rateKeyOf } from './limits.ts'

const PING_EVERY_MS = 15_000
/** So that one participant cannot use up the streams that the operator needs. */
const STREAMS_PER_PARTICIPANT = 64
const PING = ': ping\n\n'

const encoder = new TextEncoder()

export const frame = (data: unknown, id?: number): string =>
  `${id === undefined ? '' : `id: ${id}\n`}data: ${JSON.stringify(data)}\n\n`

export interface EventStreamOptions {
  /** The stream ends when it no longer holds, and counts against it if it is a participant's. */
  credential: Credential
  /** The session that it shows, if it shows one. */
  sessionId?: string
  headers?: Record<string, string>
}

/** The server's open event streams. Each is read only as fast as its viewer takes it, so a slow one costs no memory. */
export class EventStreams {
  readonly #host: RuntimeHost
  readonly #credentials: Credentials
  readonly #open = new Set<AbortController>()
  readonly #openByParticipant = new Map<string, number>()

  constructor(host: RuntimeHost, credentials: Credentials) {
    this.#host = host
    this.#credentials = credentials
  }

  get size(): number {
    return this.#open.size
  }

  /** A response that sends the text that `produce` yields. Its signal is aborted when the stream is over. */
  respond(
    request: Request,
    produce: (signal: AbortSignal) => AsyncIterable<string>,
    { credential, sessionId, headers }: EventStreamOptions,
  ): Response {
    const participant = rateKeyOf(credential)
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
    if (participant !== undefined && (this.#openByParticipant.get(participant) ?? 0) >= STREAMS_PER_PARTICIPANT)
      refuse('overloaded', `A participant can have ${STREAMS_PER_PARTICIPANT} open streams at most. Close one first.`)

    const ending = new AbortController()
    const chunks = produce(ending.signal)[Symbol.asyncIterator]()
    const end = (): void => ending.abort()
    const stillMay = async (fresh: Credential): Promise<boolean> => {
      const state = sessionId === undefined ? undefined : await this.#host.state(sessionId)
      return !state || mayEnter(fresh, state)
    }
    const stopWatching = this.#credentials.watch(request, credential, end, stillMay)
    let cancelPing: () => void
    let isCancelled = false
    this.#open.add(ending)
    this.#count(participant, 1)
    ending.signal.addEventListener('abort', () => {
      this.#open.delete(ending)
      this.#count(participant, -1)
      cancelPing()
      stopWatching()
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

  #count(participant: string | undefined, change: number): void {
    if (participant === undefined) return
    const count = (this.#openByParticipant.get(participant) ?? 0) + change
    if (count > 0) this.#openByParticipant.set(participant, count)
    else this.#openByParticipant.delete(participant)
  }
}
