import { z } from 'zod'
import { addendaQuality, listNotes, rateAddendum, ratingInput } from '../../addenda/commands.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'
import { queryNumber } from '../schemas.ts'

export function addendaRoutes(app: App, context: ServerContext): void {
  const { runtime } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'post',
      path: '/sessions/:id/addenda/:addendumId/rate',
      summary: 'Mark an addendum useful, not useful, done or dismissed',
      verb: 'rate',
      body: ratingInput,
    },
    ({ sessionId, param, body, by }) => rateAddendum(runtime, sessionId, param('addendumId'), body, by),
  )

  route(
    { method: 'get', path: '/sessions/:id/notes', summary: "List a session's notes", verb: 'read_notes' },
    async ({ sessionId, by }) => ({ notes: await listNotes(runtime, sessionId, by) }),
  )

  route(
    {
      method: 'get',
      path: '/addenda/quality',
      summary: 'Read how often addenda come and how useful they are, day by day',
      verb: 'monitor',
      query: z.object({ days: queryNumber.optional() }),
    },
    ({ query }) => addendaQuality(runtime, query),
  )
}
