import { isIP } from 'node:net'
import type { Config } from '../config/index.ts'
import { refuse } from '../core/errors.ts'

/** Only a name can be pointed at us by somebody else's DNS, so addresses need no listing. */
function isOwnHost(hostname: string, listed: readonly string[]): boolean {
  return (
    isIP(hostname.replace(/^\[|\]$/g, '')) !== 0 ||
    hostname === 'localhost' ||
    hostname.endsWith('.localhost') ||
    listed.includes(hostname)
  )
}

/**
 * Refuses a request that a browser was tricked into: one to a name that isn't ours, or from a page that isn't.
 * Gives the origin if it is a listed one, which then needs CORS headers.
 */
export function checkSource(request: Request, { hosts, origins }: Config['server']): string | undefined {
  const host = (request.headers.get('host') ?? new URL(request.url).host).toLowerCase()
  const hostname = host.replace(/:\d+$/, '')
  if (!isOwnHost(hostname, hosts))
    refuse('forbidden', `This server does not answer to "${hostname}". Add that name to server.hosts in the config.`)
  const origin = request.headers.get('origin')
  if (origin === null) return undefined
  if (origins.includes(origin)) return origin
  const page = URL.parse(origin)
  // A proxy in front may have rewritten Host, and then the page's own name is among the listed ones.
  if (page?.host === host || (page?.port === '' && hosts.includes(page.hostname))) return undefined
  return refuse(
    'forbidden',
    `Pages of ${origin} may not call this server. Add that origin to server.origins in the config.`,
  )
}

/** `withCookies` is for an application's own sign-in. A browser then takes no wildcard, so the headers are named. */
export function allowOrigin(response: Response, origin: string, withCookies: boolean): Response {
  const allowed = new Response(response.body, response)
  if (withCookies) allowed.headers.set('access-control-allow-credentials', 'true')
  allowed.headers.set(
    'access-control-expose-headers',
    withCookies ? ['date', ...response.headers.keys()].join(', ') : '*',
  )
  allowed.headers.set('access-control-allow-origin', origin)
  allowed.headers.append('vary', 'origin')
  return allowed
}

export function answerPreflight(request: Request): Response {
  const headers = {
    'access-control-allow-methods': 'GET, POST, PUT, PATCH, DELETE',
    'access-control-allow-headers': request.headers.get('access-control-request-headers') ?? '',
    'access-control-max-age': '3600',
  }
  return new Response(null, { status: 204, headers })
}
