import { readFile } from 'node:fs/promises'
import type { JWT } from 'google-auth-library'
import { z } from 'zod'
import { causeOf, refuse } from '../../core/errors.ts'
import { importOptional } from '../../optional.ts'
import { decode } from '../../text-encoding.ts'
import { ChannelError } from '../channel-error.ts'
import { unlessAborted } from '../waiting.ts'

export type AuthLibrary = typeof import('google-auth-library')

export const SCOPES = {
  post: 'https://www.googleapis.com/auth/chat.bot',
  read: 'https://www.googleapis.com/auth/chat.app.messages.readonly',
  pull: 'https://www.googleapis.com/auth/pubsub',
}

const REQUEST_TIME_MS = 30_000

const ADVICE: Record<number, string> = {
  401: "Check that the service account's key has not been revoked.",
  403: 'Check that the API is enabled, and that the app has been given access.',
  404: 'Check the name in the config, and that the app is a member of the space.',
}

const keyFile = z.object({ client_email: z.string(), private_key: z.string().includes('PRIVATE KEY') })
type Key = z.output<typeof keyFile>

export const loadAuthLibrary = (): Promise<AuthLibrary> =>
  importOptional('google-auth-library', () => import('google-auth-library'), 'Google Chat')

export async function readKey(path: string): Promise<Key> {
  const bytes = await readFile(path).catch((error: unknown) =>
    refuse('invalid_config', `googleChat.credentials: the key file cannot be read (${causeOf(error)}).`),
  )
  try {
    return keyFile.parse(JSON.parse(decode(bytes).text))
  } catch {
    // The parser's own message would quote the key.
    return refuse('invalid_config', `googleChat.credentials: expected ${path} to be a service account's JSON key.`)
  }
}

/** Google answered, with an error. */
export class GoogleError extends ChannelError {
  readonly status: number

  constructor({ status, headers }: Response, reason: string, explanation = '') {
    const retryAfterMs = Number(headers.get('retry-after')) * 1000 || 0
    super([`Google answered ${status} ${reason}.`, explanation, ADVICE[status]].filter(Boolean).join(' '), {
      permanent: status === 400 || status === 404,
      retryAfterMs,
    })
    this.status = status
  }
}

export const hasStatus = (error: unknown, status: number): boolean =>
  error instanceof GoogleError && error.status === status

interface Call {
  method?: 'GET' | 'POST' | 'PATCH' | 'DELETE'
  query?: Record<string, string | undefined>
  body?: object
  signal?: AbortSignal
  timeMs?: number
}

/** Calls Google's REST APIs as a service account. It retries nothing: the outbox does. */
export class Google {
  readonly #library: AuthLibrary
  readonly #keyPath: string
  readonly #rootUrl: string | undefined
  /** One for each scope, so that a scope that has not been approved costs only what needs it. */
  readonly #clients = new Map<string, JWT>()

  constructor(library: AuthLibrary, keyPath: string, rootUrl: string | undefined) {
    this.#library = library
    this.#keyPath = keyPath
    this.#rootUrl = rootUrl
  }

  /** Every request to Google goes through here, those of its own library too. */
  readonly fetch = (
    input: string | URL | Request,
    init: RequestInit = {},
    timeMs = REQUEST_TIME_MS,
  ): Promise<Response> => {
    const url = new URL(input instanceof Request ? input.url : input)
    const target = this.#rootUrl ? `${this.#rootUrl.replace(/\/$/, '')}${url.pathname}${url.search}` : url
    const signal = AbortSignal.any([AbortSignal.timeout(timeMs), ...(init.signal ? [init.signal] : [])])
    return fetch(target, { ...init, signal })
  }

  async call(scope: string, url: string, call?: Call): Promise<unknown> {
    const answer: unknown = await (await this.request(scope, url, call)).json().catch(() => undefined)
    if (answer === undefined) throw new ChannelError("Google's answer was cut off.")
    return answer
  }

  /** Gives an answer that is no error, with its body unread. */
  async request(
    scope: string,
    url: string,
    { method = 'GET', query = {}, body, signal, timeMs }: Call = {},
  ): Promise<Response> {
    const target = new URL(url)
    for (const [name, value] of Object.entries(query)) if (value !== undefined) target.searchParams.set(name, value)
    const headers = {
      authorization: `Bearer ${await unlessAborted(this.#token(scope), signal)}`,
      'content-type': 'application/json',
    }
    const response = await this.fetch(
      target,
      { method, headers, body: body && JSON.stringify(body), signal },
      timeMs,
    ).catch((cause: unknown) => {
      const why = causeOf(cause instanceof Error && cause.cause ? cause.cause : cause)
      throw new ChannelError(`Google cannot be reached (${why}).`, { cause })
    })
    if (response.ok) return response
    if (response.status === 401) this.#clients.delete(scope)
    const { status, message } = failure.safeParse(await response.json().catch(() => undefined)).data?.error ?? {}
    throw new GoogleError(response, status ?? response.statusText, message && withoutPosted(message, body))
  }

  async #token(scope: string): Promise<string> {
    try {
      const client = this.#clients.get(scope) ?? (await this.#client(scope))
      const { token } = await client.getAccessToken()
      if (!token) throw new Error('its answer had none')
      return token
    } catch (error) {
      // The key file is read again next time, so replacing it needs no restart.
      this.#clients.delete(scope)
      throw new ChannelError(`Google gave no access token (${causeOf(error)}). Check the key in ${this.#keyPath}.`)
    }
  }

  async #client(scope: string): Promise<JWT> {
    const { client_email: email, private_key: key } = await readKey(this.#keyPath)
    const transporterOptions = { fetchImplementation: this.fetch }
    const client =
      this.#clients.get(scope) ?? new this.#library.JWT({ email, key, scopes: [scope], transporterOptions })
    this.#clients.set(scope, client)
    return client
  }
}

const failure = z.object({ error: z.object({ status: z.string().optional(), message: z.string().optional() }) })

const EXPLANATION_CHARS = 400
/** A shorter run of words may be in both by chance. */
const QUOTED_WORDS = 3

function textsIn(value: unknown): string[] {
  if (typeof value === 'string') return [value]
  return typeof value === 'object' && value !== null ? Object.values(value).flatMap(textsIn) : []
}

/** Google's explanation may quote what was posted, and an error goes to the log. */
function withoutPosted(explanation: string, body: object | undefined): string {
  const posted = textsIn(body).join('\n').replace(/\s+/g, ' ')
  const words = explanation
    .slice(0, EXPLANATION_CHARS)
    .replace(/(["'])(.+?)\1/g, (whole, _, inner: string) => (posted.includes(inner) ? '"…"' : whole))
    .split(/[\s\p{Cc}]+/u)
  const quoted = new Set<number>()
  for (let start = 0; start + QUOTED_WORDS <= words.length; start++) {
    if (!posted.includes(words.slice(start, start + QUOTED_WORDS).join(' '))) continue
    for (let index = start; index < start + QUOTED_WORDS; index++) quoted.add(index)
  }
  return words.flatMap((word, index) => (!quoted.has(index) ? word : quoted.has(index - 1) ? [] : '…')).join(' ')
}
