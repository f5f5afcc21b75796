import {
  answerInput,
  approveInput,
  approveManyInput,
  concludeInput,
  gateInput,
  rejectInput,
  rejectManyInput,
  stopInput,
  takeOverInput,
} from '../../runtime/inputs.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'
import { gateSchema, viewSchema } from '../schemas.ts'

const ACTION = '/sessions/:id/actions/:aid'

export function controlRoutes(app: App, context: ServerContext): void {
  const { runtime } = context
  const route = endpoints(app, context)
  const post = { method: 'post' } as const

  route(
    {
      ...post,
      path: `${ACTION}/approve`,
      summary: 'Let an action pass its gate',
      verb: 'decide_undo',
      body: approveInput,
    },
    ({ sessionId, param, body, by }) => runtime.approve(sessionId, param('aid'), body, by),
  )

  route(
    {
      ...post,
      path: `${ACTION}/reject`,
      summary: 'Refuse an action',
      verb: 'decide_undo',
      body: rejectInput,
      urgent: true,
    },
    ({ sessionId, param, body, by }) => runtime.reject(sessionId, param('aid'), body, by),
  )

  route(
    {
      ...post,
      path: '/sessions/:id/actions/approve',
      summary: 'Let several actions pass their gates, or none',
      verb: 'decide_undo',
      body: approveManyInput,
    },
    ({ sessionId, body, by }) => runtime.approveMany(sessionId, body, by),
  )

  route(
    {
      ...post,
      path: '/sessions/:id/actions/reject',
      summary: 'Refuse several actions, or none',
      verb: 'decide_undo',
      body: rejectManyInput,
      urgent: true,
    },
    ({ sessionId, body, by }) => runtime.rejectMany(sessionId, body, by),
  )

  route(
    {
      ...post,
      path: '/gate',
      summary: 'Which gate a call would get, and why',
      verb: 'explain_gate',
      body: gateInput,
      response: gateSchema,
    },
    ({ body, by }) => runtime.explainGate(body, by),
  )

  route(
    {
      method: 'delete',
      path: '/sessions/:id/allowances/:aid',
      summary: 'Revoke an allowance',
      verb: 'revoke_allowance',
    },
    ({ sessionId, param, by }) => runtime.revoke(sessionId, param('aid'), by),
  )

  route(
    {
      ...post,
      path: '/sessions/:id/questions/:qid/answer',
      summary: 'Answer a question',
      verb: 'answer',
      body: answerInput,
    },
    ({ sessionId, param, body, by }) => runtime.answer(sessionId, param('qid'), body, by),
  )

  route(
    { ...post, path: '/sessions/:id/stop', summary: 'Stop', verb: 'stop', body: stopInput, urgent: true },
    ({ sessionId, body, by }) => runtime.stop(sessionId, body, by),
  )

  route(
    { ...post, path: '/sessions/:id/retry', summary: 'Run the failed, stopped or current step again', verb: 'retry' },
    ({ sessionId, by }) => runtime.retry(sessionId, by),
  )

  route(
    { ...post, path: '/sessions/:id/pause', summary: 'Start nothing more until resumed', verb: 'pause', urgent: true },
    ({ sessionId, by }) => runtime.pause(sessionId, by),
  )

  route(
    { ...post, path: '/sessions/:id/resume', summary: 'End a pause, and grant anew what had run out', verb: 'resume' },
    ({ sessionId, by }) => runtime.resume(sessionId, by),
  )

  route(
    {
      ...post,
      path: '/sessions/:id/take-over',
      summary: 'Take the floor from the agent',
      verb: 'take_over',
      body: takeOverInput,
      urgent: true,
    },
    ({ sessionId, body, by }) => runtime.takeOver(sessionId, body, by),
  )

  route(
    { ...post, path: '/sessions/:id/give-back', summary: 'Give the floor back to the agent', verb: 'take_over' },
    ({ sessionId, by }) => runtime.giveBack(sessionId, by),
  )

  route(
    { ...post, path: '/sessions/:id/conclude', summary: 'Record a verdict', verb: 'conclude', body: concludeInput },
    ({ sessionId, body, by }) => runtime.conclude(sessionId, body, by),
  )

  route(
    { ...post, path: '/sessions/:id/reopen', summary: 'Withdraw the verdict', verb: 'reopen' },
    ({ sessionId, by }) => runtime.reopen(sessionId, by),
  )

  route(
    { ...post, path: '/sessions/:id/end', summary: 'Close the session for good', verb: 'end' },
    ({ sessionId, by }) => runtime.end(sessionId, by),
  )

  route(
    {
      ...post,
      path: '/sessions/:id/restart',
      summary: 'End the session and open one like it',
      verb: 'restart',
      response: viewSchema,
    },
    ({ sessionId, by }) => runtime.restart(sessionId, by),
  )
}
