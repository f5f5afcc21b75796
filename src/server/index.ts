import { Hono } from 'hono'
import { ERROR_STATUS, refuse, TurnwiseError } from '../core/errors.ts'
import type { Actor } from '../core/people/rights.ts'
import { capText } from '../runtime/agent/output.ts'
import { type Logger, traceOf } from '../runtime/log.ts'
import type { TokenInput } from '../runtime/people/issuing.ts'
import { hostOf } from '../runtime/plugins/host.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { HeldUnstored } from '../runtime/sessions/unstored-stops.ts'
import { errorFor } from '../view/audience/projection.ts'
import { createApi } from './app.ts'
import { serveConsoleFile } from './console-files.ts'
import type { ServerContext } from './context.ts'
import { type Authenticate, Credentials } from './credentials.ts'
import { actorOf, json } from './endpoint.ts'
import { EventStreams } from './event-streams.ts'
import { allowOrigin, answerPreflight, checkSource } from './guard.ts'
import { HeldRequests } from './held-requests.ts'
import { LoadLimits } from './limits.ts'
import { Metrics } from './metrics.ts'

export { containStrayErrors } from '../runtime/workers/stray-errors.ts'
export { findConsole } from './console-files.ts'
export type { SessionToEnter, SignedIn } from './credentials.ts'

/** A refusal may quote what was sent. */
const LONGEST_REFUSAL = 1000

export interface ServerOptions {
  runtime: Runtime
  /** The first operator's token: at least 16 characters. Only a server with `authenticate` can do without one. */
  token?: string
  /** Your application's own sign-in. It is asked about every request that has none of Turnwise's tokens. */
  authenticate?: Authenticate
  /** Where it is mounted, such as `/chat`. The API is then under `/chat/v1`. */
  basePath?: string
  /** A folder with the built console, to serve beside the API. `findConsole()` gives the package's own. */
  consoleDir?: string
}

export interface Server {
  fetch(request: Request): Promise<Response>
  /** A token with which somebody takes part in one session. */
  participantToken(sessionId: string, participant: TokenInput): Promise<string>
  /** Ends the open event streams, so that a listener can shut down. */
  close(): void
}

/** The HTTP API as a function from `Request` to `Response`. Hosts, origins and limits come from the runtime's config. */
export function createServer({ runtime, token, authenticate, basePath = '', consoleDir }: ServerOptions): Server {
  const host = hostOf(runtime)
  const base = basePath.replace(/\/$/, '')
  const credentials = new Credentials(host, token, authenticate)
  const streams = new EventStreams(host, credentials)
  const metrics = new Metrics(host, streams)
  const context: ServerContext = {
    runtime,
    host,
    streams,
    metrics,
    credentials,
    limits: new LoadLimits(host.config, host.clock),
    held: new HeldRequests(host.clock),
    routes: [],
  }

  const app = new Hono().route(`${base}/v1`, createApi(context, base))
  app.onError((error, c) => errorResponse(shownTo(actorOf(c), error), host.log, c.req.method))
  app.notFound((c) => {
    const path = c.req.path.slice(base.length)
    const isPage = consoleDir !== undefined && !path.startsWith('/v1/') && ['GET', 'HEAD'].includes(c.req.method)
    return isPage
      ? serveConsoleFile(consoleDir, path)
      : refuse('not_found', `There is no route ${c.req.method} ${c.req.path}.`)
  })

  // A chat service's webhook and a load balancer's probe come by any name, and prove nothing by it.
  const unguarded = new RegExp(`^[^/]+//[^/]+${base.replace(/\W/g, '\\$&')}/v1/(?:channels/|health$|ready$)`)

  async function respond(request: Request): Promise<Response> {
    const origin = unguarded.test(request.url) ? undefined : checkSource(request, host.config.server)
    if (origin === undefined) return app.fetch(request)
    const response = request.method === 'OPTIONS' ? answerPreflight(request) : await app.fetch(request)
    return allowOrigin(response, origin, authenticate !== undefined)
  }

  return {
    async fetch(request) {
      const response = await respond(request).catch((error: unknown) => errorResponse(error, host.log, request.method))
      metrics.countResponse(response.status)
      return response
    },
    participantToken: async (sessionId, participant) => (await runtime.createToken(sessionId, participant)).token,
    close: () => streams.closeAll(),
  }
}

/** Whoever may not know why the store failed is still told that their stop holds. */
function shownTo(actor: Actor | undefined, error: Error): Error {
  const shown = errorFor(actor, error)
  return error instanceof HeldUnstored && shown !== error && shown instanceof TurnwiseError
    ? new HeldUnstored(shown)
    : shown
}

function errorResponse(error: unknown, log: Logger, method: string): Response {
  if (!(error instanceof TurnwiseError)) {
    log.error({ method, ...traceOf(error) }, 'A request failed.')
    return json(
      { error: { code: 'internal', message: 'Something went wrong in the server. Its log has the details.' } },
      500,
    )
  }
  const { code, message } = error
  const status = ERROR_STATUS[code]
  if (status === 401 || status === 403) log.info({ method, status, code }, 'A request was refused.')
  const headers: Record<string, string> = {}
  if (status === 401) headers['www-authenticate'] = 'Bearer'
  if (status === 429 || status === 503) headers['retry-after'] = '1'
  return json({ error: { code, message: capText(message, LONGEST_REFUSAL) } }, status, headers)
}
