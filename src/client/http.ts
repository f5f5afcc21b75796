import { TurnwiseError } from '../core/errors.ts'
import { ConnectionError, errorOf } from './errors.ts'
import type { ClientOptions, Method } from './types.ts'

/** The `Date` header counts whole seconds and arrives late, so a smaller difference says nothing. */
const SMALLEST_SKEW_MS = 2000
const TIMEOUT_MS = 30_000
/** A large body gets time for a slow uplink. */
const UPLOAD_BYTES_PER_MS = 50

type Query = Record<string, string | number | boolean | undefined>

export function withQuery(path: string, query: Query): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined)
  return given.length === 0
    ? path
    : `${path}?${new URLSearchParams(given.map(([key, value]) => [key, `${value}`] as [string, string]))}`
}

/** The path of a session, or of something in it. */
export const sessionPath = (...parts: string[]): string => `/sessions/${parts.map(encodeURIComponent).join('/')}`

/** Requests to one server, with its token. */
export class Http {
  readonly url: string
  readonly #token: string | undefined
  readonly #fetch: NonNullable<ClientOptions['fetch']>
  #skewMs = 0

  constructor({ url, token, fetch = globalThis.fetch }: ClientOptions) {
    const address = URL.canParse(url) ? new URL(url) : undefined
    if (!address?.protocol.startsWith('http'))
      throw new TurnwiseError('invalid_input', 'url: expected an address such as http://127.0.0.1:4747.')
    // A header cannot carry anything else, and `fetch` would report that as a failed connection.
    if (token !== undefined && (typeof token !== 'string' || !/^[ -~]+$/.test(token)))
      throw new TurnwiseError('unauthorized', 'That is not a token: expected printable ASCII text.')
    this.url = `${address.origin}${address.pathname}`.replace(/(\/v1)?\/*$/, '')
    this.#token = token
    this.#fetch = (input, init) => fetch(input, init)
  }

  now(): number {
    return Date.now() + this.#skewMs
  }

  async json<Result>(method: Method, path: string, body?: unknown, signal?: AbortSignal): Promise<Result> {
    const text = await this.text(method, path, body, signal)
    try {
      return JSON.parse(text || '{}')
    } catch (cause) {
      throw new ConnectionError(`What answered at ${this.url} is not a Turnwise server.`, { cause })
    }
  }

  async text(method: Method, path: string, body?: unknown, signal?: AbortSignal): Promise<string> {
    const json = body === undefined ? undefined : JSON.stringify(body)
    const timeout = AbortSignal.timeout(TIMEOUT_MS + Math.ceil((json?.length ?? 0) / UPLOAD_BYTES_PER_MS))
    const headers: Record<string, string> = json === undefined ? {} : { 'content-type': 'application/json' }
    const init = { method, headers, body: json, signal: signal ? AbortSignal.any([signal, timeout]) : timeout }
    const response = await this.open(path, init)
    return response.text().catch((cause: unknown) => this.lost(cause))
  }

  /** A download has no time limit of its own, since its size is not known here. */
  async bytes(path: string, signal?: AbortSignal): Promise<Uint8Array<ArrayBuffer>> {
    const response = await this.open(path, { method: 'GET', headers: {}, signal })
    return new Uint8Array(await response.arrayBuffer().catch((cause: unknown) => this.lost(cause)))
  }

  /** Gives a successful response with its body unread. */
  async open(
    path: string,
    init: Omit<RequestInit, 'headers'> & { headers: Record<string, string> },
  ): Promise<Response> {
    const headers = this.#token ? { ...init.headers, authorization: `Bearer ${this.#token}` } : init.headers
    let response: Response
    try {
      response = await this.#fetch(`${this.url}/v1${path}`, { ...init, headers })
    } catch (cause) {
      this.lost(cause)
    }
    const skewMs = Date.parse(response.headers.get('date') ?? '') + 500 - Date.now()
    this.#skewMs = Math.abs(skewMs) >= SMALLEST_SKEW_MS ? skewMs : 0
    if (!response.ok) throw await errorOf(response)
    return response
  }

  lost(cause: unknown): never {
    throw new ConnectionError(`The server at ${this.url} did not answer.`, { cause })
  }
}
