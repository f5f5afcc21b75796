import { z } from 'zod'
import { forkInput, undoRestoreInput } from '../../runtime/forks/fork.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'
import { queryNumber, viewSchema } from '../schemas.ts'

const path = z.string().optional()

const changesSchema = z.looseObject({
  files: z.array(
    z.looseObject({ path: z.string(), status: z.enum(['added', 'modified', 'deleted']), diff: z.string().optional() }),
  ),
  total: z.int(),
})

export function forkRoutes(app: App, context: ServerContext): void {
  const { runtime } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'post',
      path: '/sessions/:id/fork',
      summary: 'Open a session with all that came before a turn',
      verb: 'fork',
      body: forkInput,
      response: viewSchema,
    },
    ({ sessionId, body, by }) => runtime.fork(sessionId, body, by),
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id/files/changes',
      summary: 'Read what a turn changed in the working folder',
      verb: 'read_internal',
      query: z.object({ turn: queryNumber, path }),
      response: changesSchema,
    },
    ({ sessionId, query, by }) => runtime.changedFiles(sessionId, query, by),
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id/files/restore',
      summary: 'Preview a restore of the files to before a turn, or the undoing of one',
      verb: 'fork',
      query: z.object({ beforeTurn: queryNumber.optional(), path }),
      response: changesSchema.extend({ token: z.string() }),
    },
    ({ sessionId, query, by }) => runtime.previewRestore(sessionId, query, by),
  )

  route(
    {
      method: 'post',
      path: '/sessions/:id/files/undo-restore',
      summary: "Undo the session's latest restore of the files",
      verb: 'fork',
      body: undoRestoreInput,
    },
    ({ sessionId, body, by }) => runtime.undoRestore(sessionId, body, by),
  )
}
