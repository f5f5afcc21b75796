import { z } from 'zod'
import { type Asks, askInput, askSchema, LONGEST_WAIT_MS } from '../../asks/ask.ts'
import { localAsks } from '../../asks/local.ts'
import { duration } from '../../config/fields.ts'
import { isFirstOperator } from '../../core/people/people.ts'
import type { App, ServerContext } from '../context.ts'
import { type Authorized, endpoints } from '../endpoint.ts'

const waitQuery = z.object({ wait: duration.optional() })

/** The caller's questions. A wait ends with their token, and then gives no answer. */
export function asksOf({ host, credentials }: ServerContext, { c, by, credential }: Authorized): Asks {
  // An asker is known by name. No name has a line break, so none can pass for a named operator.
  const isNamed = credential.actor.role === 'operator' && !isFirstOperator(by)
  const asks = localAsks(host, by.name, isNamed ? `operator\n\n${by.id}` : by.name)
  return {
    ...asks,
    async wait(key, waitMs, signal) {
      const lapsed = new AbortController()
      const stopWatching = credentials.watch(c.req.raw, credential, () => lapsed.abort())
      const until = signal ? AbortSignal.any([signal, lapsed.signal]) : lapsed.signal
      const ask = await asks.wait(key, waitMs, until).finally(stopWatching)
      if (lapsed.signal.aborted) await credentials.verify(c.req.raw)
      return ask
    },
  }
}

/** A script's questions. They are answered like any other, which an asker's token cannot do. */
export function askRoutes(app: App, context: ServerContext): void {
  const route = endpoints(app, context)
  const asking = { verb: 'ask', response: askSchema } as const

  route({ ...asking, method: 'post', path: '/asks', summary: 'Ask a person a question', body: askInput }, (call) =>
    asksOf(context, call).ask(call.body),
  )

  route(
    {
      ...asking,
      method: 'get',
      path: '/asks/:key',
      summary: `Read a question, or wait up to ${LONGEST_WAIT_MS / 1000} s for its answer`,
      query: waitQuery,
    },
    (call) => asksOf(context, call).wait(call.param('key'), call.query.wait ?? 0, call.c.req.raw.signal),
  )

  route({ ...asking, method: 'delete', path: '/asks/:key', summary: 'Withdraw a question' }, (call) =>
    asksOf(context, call).withdraw(call.param('key')),
  )
}
