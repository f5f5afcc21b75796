import { answerInput, approveInput, concludeInput, rejectInput, stopInput } from '../../runtime/inputs.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'
import { viewSchema } from '../schemas.ts'

const ACTION = '/sessions/:id/actions/:aid'

export function controlRoutes(app: App, context: ServerContext): void {
  const { runtime } = context
  const route = endpoints(app, context)
  const post = { method: 'post', access: 'session' } as const

  route(
    { ...post, path: `${ACTION}/approve`, summary: 'Let an action pass its gate', body: approveInput },
    ({ sessionId, param, body, by }) => runtime.approve(sessionId, param('aid'), body, by),
  )

  route(
    { ...post, path: `${ACTION}/reject`, summary: 'Refuse an action', body: rejectInput, urgent: true },
    ({ sessionId, param, body, by }) => runtime.reject(sessionId, param('aid'), body, by),
  )

  route(
    { method: 'delete', path: '/sessions/:id/allowances/:aid', summary: 'Revoke an allowed call', access: 'operator' },
    ({ sessionId, param }) => runtime.revoke(sessionId, param('aid')),
  )

  route(
    { ...post, path: '/sessions/:id/questions/:qid/answer', summary: 'Answer a question', body: answerInput },
    ({ sessionId, param, body, by }) => runtime.answer(sessionId, param('qid'), body, by),
  )

  route(
    { ...post, path: '/sessions/:id/stop', summary: 'Stop', body: stopInput, urgent: true },
    ({ sessionId, body, by }) => runtime.stop(sessionId, body, by),
  )

  route(
    { ...post, path: '/sessions/:id/retry', summary: 'Run the failed, stopped or current step again' },
    ({ sessionId, by }) => runtime.retry(sessionId, by),
  )

  const byOperator = { method: 'post', access: 'operator' } as const

  route(
    { ...byOperator, path: '/sessions/:id/conclude', summary: 'Record a verdict', body: concludeInput },
    ({ sessionId, body }) => runtime.conclude(sessionId, body),
  )

  route({ ...byOperator, path: '/sessions/:id/reopen', summary: 'Withdraw the verdict' }, ({ sessionId }) =>
    runtime.reopen(sessionId),
  )

  route({ ...byOperator, path: '/sessions/:id/end', summary: 'Close the session for good' }, ({ sessionId }) =>
    runtime.end(sessionId),
  )

  route(
    {
      ...byOperator,
      path: '/sessions/:id/restart',
      summary: 'End the session and open one like it',
      response: viewSchema,
    },
    ({ sessionId }) => runtime.restart(sessionId),
  )
}
