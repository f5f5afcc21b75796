import { editInput, editingInput, messageInput, queueInput, releaseInput, typingInput } from '../../runtime/inputs.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints } from '../endpoint.ts'
import { receiptSchema } from '../schemas.ts'

const MESSAGE = '/sessions/:id/messages/:mid'

export function messageRoutes(app: App, context: ServerContext): void {
  const { runtime, host } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'post',
      path: '/sessions/:id/messages',
      summary: 'Send a message, and open the session if it is new',
      verb: 'send',
      opens: true,
      body: messageInput,
      response: receiptSchema,
      ifUnchecked: (body) => host.stopIn(body),
    },
    ({ sessionId, body, by, sentMs }) => host.receive(sessionId, body, by, { sentMs }),
  )

  route(
    { method: 'patch', path: MESSAGE, summary: 'Edit an undelivered message', verb: 'amend', body: editInput },
    ({ sessionId, param, body, by }) => runtime.edit(sessionId, param('mid'), body, by),
  )

  route(
    {
      method: 'post',
      path: `${MESSAGE}/editing`,
      summary: 'Hold a message while it is being edited, or end that hold',
      verb: 'amend',
      body: editingInput,
    },
    ({ sessionId, param, body, by }) => runtime.editing(sessionId, param('mid'), body, by),
  )

  route(
    {
      method: 'put',
      path: '/sessions/:id/queue',
      summary: 'Put queued messages in a new order',
      verb: 'amend',
      body: queueInput,
    },
    ({ sessionId, body, by }) => runtime.reorder(sessionId, body, by),
  )

  route(
    { method: 'delete', path: MESSAGE, summary: 'Withdraw an undelivered message', verb: 'amend' },
    ({ sessionId, param, by }) => runtime.withdraw(sessionId, param('mid'), by),
  )

  route(
    {
      method: 'post',
      path: `${MESSAGE}/release`,
      summary: "Close a message's batch now, or let a held message go",
      verb: 'amend',
      body: releaseInput,
    },
    ({ sessionId, param, body, by }) => runtime.release(sessionId, param('mid'), body, by),
  )

  route(
    {
      method: 'post',
      path: '/sessions/:id/typing',
      summary: 'Say that somebody is typing, or has stopped',
      verb: 'send',
      body: typingInput,
    },
    ({ sessionId, body, by }) => runtime.typing(sessionId, body, by),
  )
}
