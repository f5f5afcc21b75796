import { type Client, createClient } from '../../client/index.ts'
import type { ServerFlags } from '../commands/options.ts'
import { requireServer } from './address.ts'

export const connect = (options: ServerFlags): Client => createClient(requireServer(options))

/** A server that somebody stays with for a long time. */
export interface FollowedServer {
  client: Client
  url(): string
  consoleLink(): string
}

/** One that was found by its data folder is followed to whatever port it comes back on. */
export function followServer(options: ServerFlags, env = process.env): FollowedServer {
  const { url: first, token } = requireServer(options)
  const isNamed = Boolean(options.url || env.TURNWISE_URL)
  const url = (): string => (isNamed ? first : requireServer({ ...options, token }).url)
  return {
    client: createClient({ url: first, token, fetch: (address, init) => fetch(address.replace(first, url), init) }),
    url,
    consoleLink: () => consoleLink(url(), token),
  }
}

export const consoleLink = (url: string, token: string): string =>
  `${url.replace(/\/$/, '')}/#token=${encodeURIComponent(token)}`
