import { z } from 'zod'
import { askInput, askSchema, LONGEST_WAIT_MS } from '../../asks/ask.ts'
import { localAsks } from '../../asks/local.ts'
import { duration } from '../../config/fields.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'

const waitQuery = z.object({ wait: duration.optional() })

/** A script's questions. They are answered like any other, which an asker's token cannot do. */
export function askRoutes(app: App, context: ServerContext): void {
  const { host } = context
  const route = endpoints(app, context)
  const asking = { access: 'asker', response: askSchema } as const

  route(
    { ...asking, method: 'post', path: '/asks', summary: 'Ask a person a question', body: askInput },
    ({ by, body }) => localAsks(host, by.name).ask(body),
  )

  route(
    {
      ...asking,
      method: 'get',
      path: '/asks/:key',
      summary: `Read a question, or wait up to ${LONGEST_WAIT_MS / 1000} s for its answer`,
      query: waitQuery,
    },
    ({ c, by, param, query }) => localAsks(host, by.name).wait(param('key'), query.wait ?? 0, c.req.raw.signal),
  )

  route({ ...asking, method: 'delete', path: '/asks/:key', summary: 'Withdraw a question' }, ({ by, param }) =>
    localAsks(host, by.name).withdraw(param('key')),
  )
}
