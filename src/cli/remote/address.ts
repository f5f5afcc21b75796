import { refuse } from '../../core/errors.ts'
import type { ServerFlags } from '../commands/options.ts'
import { DataFolder } from '../data-folder.ts'

interface Address {
  url: string
  token: string
}

/** The server that the options name, else the one that runs on the data folder; undefined if none does. */
export function findServer(options: ServerFlags, env = process.env): Address | undefined {
  const data = new DataFolder(options.data)
  const local = runningOn(data)
  const url = options.url || env.TURNWISE_URL || local
  if (!url) return undefined
  // The folder's token is for the folder's server, and goes to no other.
  const isLocal = local !== undefined && originOf(url) === originOf(local)
  const token = options.token || env.TURNWISE_TOKEN || (isLocal ? data.readToken() : undefined)
  if (!token) refuse('invalid_input', `No token for ${url}: set TURNWISE_TOKEN, or pass --token.`)
  return { url, token }
}

/** Where the token was given; undefined if it is the data folder's. */
export function tokenSource({ token }: ServerFlags, env = process.env): string | undefined {
  if (token) return '--token'
  return env.TURNWISE_TOKEN ? 'TURNWISE_TOKEN' : undefined
}

export function requireServer(options: ServerFlags): Address {
  return (
    findServer(options) ??
    refuse(
      'closed',
      `No server is running on ${options.data}: start one with "turnwise serve", or pass --data or --url.`,
    )
  )
}

const originOf = (url: string): string | undefined => URL.parse(url)?.origin.replace('//localhost', '//127.0.0.1')

/** A killed server leaves its file behind, and its port may be somebody else's by now. */
export function runningOn(data: DataFolder): string | undefined {
  const address = data.readAddress()
  try {
    return address && process.kill(address.pid, 0) ? address.url : undefined
  } catch {
    return undefined
  }
}
