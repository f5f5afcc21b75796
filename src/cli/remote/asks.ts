import { randomBytes } from 'node:crypto'
import type { Ask, Asks } from '../../asks/ask.ts'
import { Backoff } from '../../client/backoff.ts'
import { isTransient } from '../../client/errors.ts'
import { Http } from '../../client/http.ts'
import { hasCode } from '../../core/errors.ts'
import type { IssuedToken } from '../../runtime/people/tokens.ts'
import type { ServerFlags } from '../commands/options.ts'
import { requireServer } from './address.ts'
import { explained } from './run.ts'

/** Well under the client's own time limit for a request. */
const POLL_MS = 20_000
const RESEND_FOR_MS = 30_000
/** Every run trades for a token that the server keeps and lists, so those must go by themselves. */
const TRADED_FOR = '5m'

export interface AskerOptions extends ServerFlags {
  as: string
}

/** A token that can ask and not answer: one made from the operator's, or the given one if it already is such. */
export async function askerToken(options: AskerOptions, expiresIn?: string): Promise<string> {
  const address = requireServer(options)
  try {
    return (await new Http(address).json<IssuedToken>('POST', '/askers', { name: options.as, expiresIn })).token
  } catch (error) {
    if (hasCode(error, 'forbidden')) return address.token
    throw error
  }
}

/**
 * Asks over plain HTTP, since scripts run this often and the whole client is slow to load. Once the server has been
 * reached, a call outlasts its restart, also on another port.
 */
export function remoteAsks(options: AskerOptions): Asks {
  let http: Http | undefined
  let wasReached = false

  async function persist(untilMs: number, call: (http: Http) => Promise<Ask>, signal?: AbortSignal): Promise<Ask> {
    for (const backoff = new Backoff(); ; ) {
      const wasTraded = http !== undefined
      try {
        http ??= new Http({ token: await askerToken(options, TRADED_FOR), url: requireServer(options).url })
        wasReached = true
        return await call(http)
      } catch (error) {
        http = undefined
        // If it is the given token that has ended, the next try says so.
        if (wasTraded && hasCode(error, 'unauthorized')) continue
        const mayPass = wasReached && (isTransient(error) || hasCode(error, 'store_failed'))
        if (!mayPass || signal?.aborted || Date.now() >= untilMs) throw explained(error)
      }
      await backoff.wait(signal)
    }
  }

  const pathOf = (key: string): string => `/asks/${encodeURIComponent(key)}`
  return {
    ask(input) {
      // With its key fixed here, a question that is sent twice is asked once.
      const body = { ...input, key: input.key ?? randomBytes(6).toString('hex') }
      return persist(Date.now() + RESEND_FOR_MS, (server) => server.json('POST', '/asks', body))
    },

    async wait(key, waitMs, signal) {
      const untilMs = Date.now() + waitMs
      const poll = (server: Http): Promise<Ask> => {
        const pollMs = Math.max(0, Math.min(POLL_MS, untilMs - Date.now()))
        return server.json('GET', `${pathOf(key)}?wait=${pollMs}ms`, undefined, signal)
      }
      for (;;) {
        const ask = await persist(untilMs, poll, signal)
        if (ask.state !== 'open' || Date.now() >= untilMs) return ask
      }
    },

    withdraw: (key) => persist(Date.now() + RESEND_FOR_MS, (server) => server.json('DELETE', pathOf(key))),
  }
}
