import { createRequire } from 'node:module'
import { Socket } from 'node:net'

// The adapters have their services' hosts built in. Importing this makes sure that the process connects to none of them.

/** The hosts that something tried to reach. */
export const refused: string[] = []

const { connect } = Socket.prototype
Socket.prototype.connect = function (...args) {
  const [first, second] = Array.isArray(args[0]) ? args[0] : args
  const host = typeof first === 'object' ? first.host : second
  if (host === '127.0.0.1') return connect.apply(this, args)
  refused.push(String(host))
  throw new Error(`A test may connect only to 127.0.0.1, not to ${host}.`)
}

const plainFetch = globalThis.fetch

/** Discord's adapter leaves its `apiUrl` aside for the gateway and for files, so those are pointed at the mock here. */
export function routeDiscordTo(url: string): void {
  createRequire(import.meta.resolve('@chat-adapter/discord'))('discord.js').DefaultRestOptions.api = url
  globalThis.fetch = (input, init) =>
    plainFetch(typeof input === 'string' ? input.replace('https://discord.com/api', url) : input, init)
}
