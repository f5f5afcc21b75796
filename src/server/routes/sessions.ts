import { z } from 'zod'
import { STATUSES } from '../../core/vocabulary.ts'
import type { ListChange } from '../../runtime/hub.ts'
import { sessionInput, updateInput } from '../../runtime/inputs.ts'
import type { Runtime } from '../../runtime/runtime.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints, wantsStream } from '../endpoint.ts'
import { frame } from '../event-streams.ts'
import { listSchema, queryFlag, queryNumber, viewSchema } from '../schemas.ts'

const listQuery = z.object({
  status: z.enum(STATUSES).optional(),
  needsYou: queryFlag.optional(),
  search: z.string().optional(),
  cursor: z.string().optional(),
  limit: queryNumber.optional(),
})

const pageQuery = z.object({ turns: queryNumber.optional(), before: queryNumber.optional() })

export function sessionRoutes(app: App, context: ServerContext): void {
  const { runtime, streams } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'post',
      path: '/sessions',
      summary: 'Open a session',
      access: 'operator',
      body: sessionInput,
      response: viewSchema,
    },
    ({ body }) => runtime.create(body),
  )

  route(
    {
      method: 'get',
      path: '/sessions',
      summary: 'List sessions, the last updated first, or stream changes to the list',
      access: 'operator',
      query: listQuery,
      response: listSchema,
      alsoAs: ['text/event-stream'],
    },
    ({ c, query }) =>
      wantsStream(c) ? streams.respond(c.req.raw, (signal) => listChanges(runtime, signal)) : runtime.list(query),
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id',
      summary: "Read a session's view",
      access: 'session',
      query: pageQuery,
      response: viewSchema,
    },
    ({ sessionId, query, by }) => runtime.view(sessionId, query, by),
  )

  route(
    {
      method: 'patch',
      path: '/sessions/:id',
      summary: "Change a session's settings",
      access: 'session',
      body: updateInput,
      response: viewSchema,
    },
    async ({ sessionId, body, by }) => {
      await runtime.update(sessionId, body, by)
      return runtime.view(sessionId, {}, by)
    },
  )

  route({ method: 'delete', path: '/sessions/:id', summary: 'Erase a session', access: 'operator' }, ({ sessionId }) =>
    runtime.delete(sessionId),
  )
}

/** It watches from the call on, not from the first read. Only a session's latest change waits for a slow viewer. */
function listChanges(runtime: Runtime, signal: AbortSignal): AsyncIterable<string> {
  const waiting = new Map<string, ListChange>()
  let wake = (): void => {}
  const stopWatching = runtime.watch((change) => {
    waiting.set(change.type === 'deleted' ? change.id : change.session.id, change)
    wake()
  })
  signal.addEventListener('abort', () => {
    stopWatching()
    wake()
  })
  async function* frames(): AsyncGenerator<string> {
    while (!signal.aborted) {
      const changes = [...waiting.values()]
      waiting.clear()
      if (changes.length > 0) yield changes.map((change) => frame(change)).join('')
      else {
        await new Promise<void>((resolve) => {
          wake = resolve
        })
      }
    }
  }
  return frames()
}
