import assert from 'node:assert/strict'
import { createRequire } from 'node:module'
import { Socket } from 'node:net'

/** The hosts that something tried to reach. */
export const refused: string[] = []

let isGuarded = false
let discordUrl: string | undefined

/**
 * The adapters have their services' hosts built in. This makes sure that the process connects to none of them, until the
 * function that it gives is called. In a test file, write `beforeAll(keepToLoopback)`.
 */
export function keepToLoopback(): () => void {
  const { connect } = Socket.prototype
  const { fetch } = globalThis
  Socket.prototype.connect = function (...args) {
    const [first, second] = Array.isArray(args[0]) ? args[0] : args
    const host = typeof first === 'object' ? first.host : second
    if (host === '127.0.0.1') return connect.apply(this, args)
    refused.push(String(host))
    throw new Error(`A test may connect only to 127.0.0.1, not to ${host}.`)
  }
  globalThis.fetch = (input, init) =>
    fetch(discordUrl && typeof input === 'string' ? input.replace('https://discord.com/api', discordUrl) : input, init)
  isGuarded = true
  return () => {
    Socket.prototype.connect = connect
    globalThis.fetch = fetch
    isGuarded = false
  }
}

export const requireLoopback = (): void => assert(isGuarded, 'Call keepToLoopback before you use an adapter.')

/** Discord's adapter leaves its `apiUrl` aside for the gateway and for files, so those are pointed at the mock here. */
export function routeDiscordTo(url: string): void {
  createRequire(import.meta.resolve('@chat-adapter/discord'))('discord.js').DefaultRestOptions.api = url
  discordUrl = url
}
