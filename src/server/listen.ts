import { once } from 'node:events'
import { createServer } from 'node:http'
import { getRequestListener } from '@hono/node-server'
import { causeOf, TurnwiseError } from '../core/errors.ts'

/** A live stream is pinged far more often, so only a viewer that has stopped reading is cut off. It can resume. */
const SILENT_SOCKET_MS = 120_000
const IDLE_CONNECTION_MS = 75_000
const LAST_RESPONSES_MS = 1000

type Handler = (request: Request) => Promise<Response>

export interface Listener {
  url: string
  /** Requests wait until this is called, so that the port can be claimed before any work is taken up. */
  handleWith(handler: Handler): void
  close(): Promise<void>
}

const REASONS: Record<string, string> = {
  EADDRINUSE: 'that port is in use. Stop what is using it, or choose another with --port',
  EACCES: 'this user may not use that port. Choose one above 1023 with --port',
  EADDRNOTAVAIL: 'that is not an address of this machine. Choose another with --host',
  ENOTFOUND: 'that host name is not known. Choose another with --host',
}

export async function listen(host: string, port: number): Promise<Listener> {
  const ready = Promise.withResolvers<Handler>()
  let handler: Handler = async (request) => (await ready.promise)(request)
  const server = createServer(getRequestListener((request) => handler(request)))
  server.timeout = SILENT_SOCKET_MS
  server.keepAliveTimeout = IDLE_CONNECTION_MS
  try {
    await once(server.listen({ host, port, backlog: 4096 }), 'listening')
  } catch (error) {
    const reason = (error instanceof Error && 'code' in error && REASONS[String(error.code)]) || causeOf(error)
    throw new TurnwiseError('invalid_config', `Cannot listen on ${host}:${port}: ${reason}.`, { cause: error })
  }
  const address = server.address()
  const shownHost = ['0.0.0.0', '::'].includes(host) ? '127.0.0.1' : host.includes(':') ? `[${host}]` : host
  return {
    url: `http://${shownHost}:${typeof address === 'object' ? address?.port : port}`,
    handleWith(next) {
      handler = next
      ready.resolve(next)
    },
    async close() {
      const closed = once(server.close(), 'close')
      const sweep = setInterval(() => server.closeIdleConnections(), 20)
      const impatience = setTimeout(() => server.closeAllConnections(), LAST_RESPONSES_MS)
      await closed
      clearInterval(sweep)
      clearTimeout(impatience)
    },
  }
}
