import { refuse } from '../../../core/errors.ts'
import type { App, ServerContext } from '../../context.ts'
import { endpoints } from '../../endpoint.ts'
import { isSaid, newsIn } from '../history.ts'
import { historyBody } from '../history-body.ts'
import {
  type Caller,
  decideApproval,
  parseRequest,
  type RefusedMessage,
  recentView,
  sendAll,
  viewOrEmpty,
} from '../intake.ts'
import { RequestsByClient } from '../open-requests.ts'
import { callerOf, enter, streamItems, viewsFrom } from '../streaming.ts'
import { awaitedBy } from '../thread.ts'
import { historyItemOf, RUN_SHAPE, type RunRequest, refusalsOfFiles, runRequest } from './request.ts'
import { emptyRun, runEvents } from './run.ts'

/** The route for AG-UI clients. A thread's id is its session's. */
export function agUiRoutes(app: App, context: ServerContext): void {
  const requestsByClient = new RequestsByClient()

  endpoints(app, context)(
    {
      method: 'post',
      path: '/ag-ui',
      summary: 'Take an AG-UI run, and stream its events',
      verb: 'send',
      body: runRequest,
      readBody: historyBody(context, RUN_SHAPE),
      alsoAs: ['text/event-stream'],
    },
    async (call) => {
      const request = parseRequest(runRequest, call.body, 'an AG-UI client')
      const caller = callerOf(context, call, request.threadId)
      const said = request.messages.slice(-1).map(historyItemOf).find(isSaid)
      const decides = request.resume?.some(({ status }) => status === 'resolved')
      const first = said && !decides ? { said, options: request.forwardedProps ?? {} } : undefined
      if (!(await enter(context, caller, first))) {
        if (decides) refuse('not_found', `There is no session "${caller.sessionId}".`)
        return streamItems(context, caller, () => emptyRun(request, refusalsOfFiles(request)))
      }
      const earlierIds = request.messages.map(({ id }) => id)
      const arrival = new AbortController()
      requestsByClient.join(caller, { messageId: '', earlierIds, isArriving: true }, arrival.signal)
      try {
        const { sentId, refusals } = await takeIn(caller, request)
        // A client that holds nothing yet is given the whole window.
        const view = await (earlierIds.length === 0 ? viewOrEmpty(caller, {}) : recentView(caller))
        const messageId = sentId ?? awaitedBy(caller.by, view)?.id
        const self = { messageId: sentId ?? '', earlierIds }
        return streamItems(context, caller, (signal) => {
          const requests = requestsByClient.join(caller, self, signal)
          const views = requests.repeat(viewsFrom(context, caller, view, signal))
          return runEvents(views, { request, reader: caller, messageId, refusals, self, requests })
        })
      } finally {
        arrival.abort()
      }
    },
  )
}

async function takeIn(caller: Caller, request: RunRequest): Promise<{ sentId?: string; refusals: RefusedMessage[] }> {
  const resume = request.resume ?? []
  for (const resumption of resume) {
    if (resumption.status === 'resolved')
      await decideApproval(caller, { approvalId: resumption.interruptId, ...resumption.payload })
  }
  const view = await recentView(caller)
  const news = newsIn(request.messages.map(historyItemOf), view)
  const refusals = await sendAll(caller, news, request.forwardedProps ?? {}, view)
  // A client must cancel its interrupts to send a message, and the message says better what became of them.
  for (const { status, interruptId } of news.length === 0 ? resume : []) {
    if (status === 'cancelled') await decideApproval(caller, { approvalId: interruptId, approved: false })
  }
  return { sentId: news.at(-1)?.id, refusals: [...refusals, ...refusalsOfFiles(request)] }
}
