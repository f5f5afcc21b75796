import type { UIMessageChunk } from 'ai'
import { z } from 'zod'
import { refuse } from '../../../core/errors.ts'
import { present } from '../../../core/invariants.ts'
import type { App, ServerContext } from '../../context.ts'
import { endpoints } from '../../endpoint.ts'
import { queryNumber } from '../../schemas.ts'
import { isSaid } from '../history.ts'
import { historyBody } from '../history-body.ts'
import { parseRequest, recentView, sendOptions, viewOrEmpty } from '../intake.ts'
import { RequestsByClient } from '../open-requests.ts'
import { callerOf, enter, type StreamCaller, streamItems, viewsFrom } from '../streaming.ts'
import { awaitedBy } from '../thread.ts'
import { answer, type Wanted } from './answer.ts'
import { uiMessagesOf } from './messages.ts'
import { missedBy } from './missed.ts'
import { CHAT_SHAPE, chatRequest, historyItemOf } from './request.ts'
import { dueIn, resume } from './resume.ts'
import { takeIn } from './take-in.ts'

const HEADERS = { 'x-vercel-ai-ui-message-stream': 'v1' }
const alsoAs = ['text/event-stream']

const nothingToResume = (): Response => new Response(null, { status: 204 })

/** The routes for the AI SDK's `useChat`. A chat's id is its session's. */
export function aiSdkRoutes(app: App, context: ServerContext): void {
  const route = endpoints(app, context)
  const requestsByClient = new RequestsByClient()

  function respond(caller: StreamCaller, produce: (signal: AbortSignal) => AsyncIterable<UIMessageChunk[]>): Response {
    async function* chunks(signal: AbortSignal): AsyncGenerator<readonly (object | string)[]> {
      yield* produce(signal)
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
      const caller = callerOf(context, call, request.id)
      const history = request.messages.map(historyItemOf)
      const said = history.at(-1)
      const first = isSaid(said) ? { said, options: sendOptions.parse(request) } : undefined
      if (!(await enter(context, caller, first))) refuse('not_found', `There is no session "${request.id}".`)
      const refusals = await takeIn(caller, request, history)
      const view = await recentView(caller)
      const ids = request.messages.map(({ id }) => id)
      const subject =
        request.messages.find(({ id }) => id === request.messageId) ??
        present(request.messages.at(-1), "a request's last message")
      function want(signal: AbortSignal): Wanted {
        if (subject.role !== 'user') return { replyId: subject.id }
        const self = { messageId: subject.id, earlierIds: ids.slice(0, ids.indexOf(subject.id)) }
        return {
          self,
          requests: requestsByClient.join(caller, self, signal),
          missedIn: missedBy(caller, request, view),
        }
      }
      return respond(caller, async function* (signal) {
        const wanted = want(signal)
        yield refusals.map((data) => ({ type: 'data-refusal', data, transient: true }))
        yield* answer(viewsFrom(context, caller, view, signal), wanted)
      })
    },
  )

  route(
    {
      method: 'get',
      path: '/chat/:id/stream',
      summary: 'Resume the reply that is under way, and bring what was said unasked; 204 if there is neither',
      verb: 'read',
      ifMissing: nothingToResume,
      alsoAs,
    },
    async (call) => {
      const caller = callerOf(context, call, call.sessionId)
      const view = await recentView(caller)
      const due = dueIn(view, caller)
      if (due.length === 0 && !awaitedBy(caller.by, view)) return nothingToResume()
      return respond(caller, (signal) => resume(viewsFrom(context, caller, view, signal), caller, due, view.seq))
    },
  )

  route(
    {
      method: 'get',
      path: '/chat/:id/messages',
      summary: "Read a session as useChat's messages",
      verb: 'read',
      ifMissing: () => ({ messages: [], earlier: null, seq: 0 }),
      query: z.object({ turns: queryNumber.optional(), before: queryNumber.optional() }),
      response: z.object({ messages: z.array(z.unknown()), earlier: z.int().nullable(), seq: z.int() }),
    },
    async (call) => {
      const caller = callerOf(context, call, call.sessionId)
      const view = await viewOrEmpty(caller, call.query)
      return { messages: uiMessagesOf(view, caller), earlier: view.earlier, seq: view.seq }
    },
  )
}
