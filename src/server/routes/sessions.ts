import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import { parseInput, sessionInput, updateInput } from '../../runtime/inputs.ts'
import type { App, ServerContext } from '../context.ts'
import { viewJson } from '../documents.ts'
import { endpoints } from '../endpoint.ts'
import { mayEnter } from '../entering.ts'
import { queryNumber, viewSchema } from '../schemas.ts'

const pageQuery = z.object({ turns: queryNumber.optional(), before: queryNumber.optional() })

export function sessionRoutes(app: App, context: ServerContext): void {
  const { runtime, host } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'post',
      path: '/sessions',
      summary: 'Open a session',
      verb: 'create',
      body: sessionInput,
      response: viewSchema,
    },
    async ({ body, by, credential }) => {
      const { id = '', owner = null, assignee = null, metadata = {} } = parseInput(sessionInput, body)
      if (credential.session || !(await mayEnter(credential, { id, owner, assignee, metadata }, true)))
        refuse('forbidden', 'You may not open this session.')
      return runtime.create(body, by)
    },
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id',
      summary: "Read a session's view",
      verb: 'read',
      query: pageQuery,
      response: viewSchema,
    },
    async ({ sessionId, query, by }) => viewJson(host, await host.page(sessionId, query, by)),
  )

  route(
    {
      method: 'patch',
      path: '/sessions/:id',
      summary: "Change a session's settings",
      verb: 'update',
      body: updateInput,
      response: viewSchema,
    },
    async ({ sessionId, body, by }) => {
      await runtime.update(sessionId, body, by)
      return viewJson(host, await host.page(sessionId, {}, by))
    },
  )

  route({ method: 'delete', path: '/sessions/:id', summary: 'Erase a session', verb: 'delete' }, ({ sessionId, by }) =>
    runtime.delete(sessionId, by),
  )
}
