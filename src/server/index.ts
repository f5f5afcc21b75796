import { Hono } from 'hono'
import { ERROR_STATUS, refuse, TurnwiseError } from '../core/errors.ts'
import { hostOf } from '../runtime/host.ts'
import { type Logger, traceOf } from '../runtime/log.ts'
import type { Runtime } from '../runtime/runtime.ts'
import { createApi } from './app.ts'
import { serveConsoleFile } from './console-files.ts'
import type { ServerContext } from './context.ts'
import { Credentials } from './credentials.ts'
import { isLesser, json } from './endpoint.ts'
import { EventStreams } from './event-streams.ts'
import { allowOrigin, answerPreflight, checkSource } from './guard.ts'
import { Limits } from './limits.ts'
import { Metrics } from './metrics.ts'
import { participantToken, type TokenInput } from './tokens.ts'

export interface ServerOptions {
  runtime: Runtime
  /** The operator's token: at least 16 characters. There is no server without one, since agents run commands. */
  token: string
  /** Where it is mounted, such as `/chat`. The API is then under `/chat/v1`. */
  basePath?: string
  /** A folder with the built console, to serve beside the API. */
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
export function createServer({ runtime, token, basePath = '', consoleDir }: ServerOptions): Server {
  const host = hostOf(runtime)
  const base = basePath.replace(/\/$/, '')
  const streams = new EventStreams(host)
  const metrics = new Metrics(host, streams)
  const context: ServerContext = {
    runtime,
    host,
    streams,
    metrics,
    credentials: new Credentials(token),
    limits: new Limits(host.config, host.clock),
  }

  const app = new Hono().route(`${base}/v1`, createApi(context, base))
  app.onError((error, c) => errorResponse(isLesser(c) ? withoutCause(error) : error, host.log, c.req.method))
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
    return allowOrigin(request.method === 'OPTIONS' ? answerPreflight(request) : await app.fetch(request), origin)
  }

  return {
    async fetch(request) {
      const response = await respond(request).catch((error: unknown) => errorResponse(error, host.log, request.method))
      metrics.countResponse(response.status)
      return response
    },
    participantToken: (sessionId, participant) => participantToken(context, sessionId, participant),
    close: () => streams.closeAll(),
  }
}

/** Why the store failed is for operators: it names paths and hosts. */
function withoutCause(error: Error): Error {
  return error instanceof TurnwiseError && error.code === 'store_failed'
    ? new TurnwiseError('store_failed', 'The server cannot do this just now. Try again in a moment.')
    : error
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
  return json({ error: { code, message } }, status, headers)
}
