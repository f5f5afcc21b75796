import { z } from 'zod'
import { wakeInput } from '../../runtime/wakes/wake-times.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'

export function wakeRoutes(app: App, context: ServerContext): void {
  const { runtime } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'post',
      path: '/sessions/:id/wakes',
      summary: 'Have the agent take a turn at some time, or move such a wake',
      verb: 'wake',
      body: wakeInput,
      response: z.looseObject({ id: z.string(), dueAt: z.iso.datetime(), duplicate: z.boolean() }),
    },
    ({ sessionId, body, by }) => runtime.wake(sessionId, body, by),
  )

  route(
    { method: 'delete', path: '/sessions/:id/wakes/:wid', summary: 'Cancel a wake', verb: 'wake' },
    ({ sessionId, param, by }) => runtime.cancelWake(sessionId, param('wid'), by),
  )
}
