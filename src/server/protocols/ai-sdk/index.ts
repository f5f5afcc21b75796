import { z } from 'zod'
import type { SessionView } from '../../../view/types.ts'
import type { App, ServerContext } from '../../context.ts'
import { endpoints } from '../../endpoint.ts'
import { queryNumber } from '../../schemas.ts'
import { historyBody } from '../history-body.ts'
import { awaitedBy, parseRequest, type Refusal, recentView, viewOrEmpty } from '../intake.ts'
import { isOver, repliesOf } from '../replies.ts'
import { Siblings } from '../siblings.ts'
import { callerOf, type StreamCaller, streamItems, viewsFrom } from '../streaming.ts'
import { answer, type Wanted } from './answer.ts'
import { uiMessagesOf } from './messages.ts'
import { CHAT_SHAPE, chatRequest } from './request.ts'
import { takeIn } from './take-in.ts'

const HEADERS = { 'x-vercel-ai-ui-message-stream': 'v1' }
const alsoAs = ['text/event-stream']

const nothingToResume = (): Response => new Response(null, { status: 204 })

/** The routes for the AI SDK's `useChat`. A chat's id is its session's. */
export function aiSdkRoutes(app: App, context: ServerContext): void {
  const route = endpoints(app, context)
  const siblings = new Siblings()

  function respond(
    caller: StreamCaller,
    view: SessionView,
    want: (signal: AbortSignal) => Wanted,
    refusals: Refusal[] = [],
  ): Response {
    async function* chunks(signal: AbortSignal): AsyncGenerator<readonly (object | string)[]> {
      const wanted = want(signal)
      yield refusals.map((data) => ({ type: 'data-refusal', data, transient: true }))
      yield* answer(viewsFrom(context, caller, view, signal), wanted)
      yield ['[DONE]']
    }
    return streamItems(context, caller, chunks, HEADERS)
  }

  route(
    {
      method: 'post',
      path: '/chat',
      summary: "Take useChat's messages and approvals, and stream the reply",
      verb: 'send',
      body: chatRequest,
      readBody: historyBody(context, CHAT_SHAPE),
      alsoAs,
    },
    async (call) => {
      const request = parseRequest(chatRequest, call.body, "the AI SDK's useChat")
      const caller = await callerOf(context, call, request.id)
      const refusals = await takeIn(caller, request)
      const ids = request.messages.map(({ id }) => id)
      const subject = request.messages.find(({ id }) => id === request.messageId) ?? request.messages.at(-1)
      function want(signal: AbortSignal): Wanted {
        if (subject?.role !== 'user') return { replyId: subject?.id ?? '' }
        const self = { messageId: subject.id, earlierIds: ids.slice(0, ids.indexOf(subject.id)) }
        return { self, family: siblings.join(caller, self, signal) }
      }
      return respond(caller, await recentView(caller), want, refusals)
    },
  )

  route(
    {
      method: 'get',
      path: '/chat/:id/stream',
      summary: 'Resume the reply that is under way; 204 if there is none',
      verb: 'read',
      ifMissing: nothingToResume,
      alsoAs,
    },
    async (call) => {
      const caller = await callerOf(context, call, call.sessionId)
      const view = await recentView(caller)
      const reply = repliesOf(view).find((reply) => !isOver(reply))
      if (reply) return respond(caller, view, () => ({ replyId: reply.id }))
      const message = awaitedBy(caller, view)
      if (!message) return nothingToResume()
      const self = { messageId: message.id, earlierIds: [] }
      return respond(caller, view, (signal) => ({ self, family: siblings.join(caller, self, signal) }))
    },
  )

  route(
    {
      method: 'get',
      path: '/chat/:id/messages',
      summary: "Read a session as useChat's messages",
      verb: 'read',
      ifMissing: () => ({ messages: [], earlier: null }),
      query: z.object({ turns: queryNumber.optional(), before: queryNumber.optional() }),
      response: z.object({ messages: z.array(z.unknown()), earlier: z.int().nullable() }),
    },
    async ({ sessionId, query, by }) => {
      const view = await viewOrEmpty({ runtime: context.runtime, sessionId, by }, query)
      return { messages: uiMessagesOf(view), earlier: view.earlier }
    },
  )
}
