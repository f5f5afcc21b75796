import { refuse } from '../../../core/errors.ts'
import type { App, ServerContext } from '../../context.ts'
import { endpoints } from '../../endpoint.ts'
import { isSaid, newsIn } from '../history.ts'
import { historyBody } from '../history-body.ts'
import { type Caller, decide, parseRequest, type Refusal, recentView, sendAll, viewOrEmpty } from '../intake.ts'
import { Siblings } from '../siblings.ts'
import { callerOf, enter, streamItems, viewsFrom } from '../streaming.ts'
import { awaitedBy } from '../thread.ts'
import { entryOf, RUN_SHAPE, type RunRequest, refusalsOfFiles, runRequest } from './request.ts'
import { emptyRun, runEvents } from './run.ts'

/** The route for AG-UI clients. A thread's id is its session's. */
export function agUiRoutes(app: App, context: ServerContext): void {
  const siblings = new Siblings()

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
      const said = request.messages.slice(-1).map(entryOf).find(isSaid)
      const decides = request.resume?.some(({ status }) => status === 'resolved')
      const first = said && !decides ? { said, options: request.forwardedProps ?? {} } : undefined
      if (!(await enter(context, caller, first))) {
        if (decides) refuse('not_found', `There is no session "${caller.sessionId}".`)
        return streamItems(context, caller, () => emptyRun(request, refusalsOfFiles(request)))
      }
      const earlierIds = request.messages.map(({ id }) => id)
      const arrival = new AbortController()
      siblings.join(caller, { messageId: '', earlierIds, isArriving: true }, arrival.signal)
      try {
        const { sentId, refusals } = await takeIn(caller, request)
        // A client that holds nothing yet is given the whole window.
        const view = await (earlierIds.length === 0 ? viewOrEmpty(caller, {}) : recentView(caller))
        const messageId = sentId ?? awaitedBy(caller.by, view)?.id
        const self = { messageId: sentId ?? '', earlierIds }
        return streamItems(context, caller, (signal) => {
          const family = siblings.join(caller, self, signal)
          const views = family.repeat(viewsFrom(context, caller, view, signal))
          return runEvents(views, { request, reader: caller, messageId, refusals, self, family })
        })
      } finally {
        arrival.abort()
      }
    },
  )
}

async function takeIn(caller: Caller, request: RunRequest): Promise<{ sentId?: string; refusals: Refusal[] }> {
  const resume = request.resume ?? []
  for (const entry of resume) {
    if (entry.status === 'resolved') await decide(caller, { approvalId: entry.interruptId, ...entry.payload })
  }
  const view = await recentView(caller)
  const news = newsIn(request.messages.map(entryOf), view)
  const refusals = await sendAll(caller, news, request.forwardedProps ?? {}, view)
  // A client must cancel its interrupts to send a message, and the message says better what became of them.
  for (const { status, interruptId } of news.length === 0 ? resume : []) {
    if (status === 'cancelled') await decide(caller, { approvalId: interruptId, approved: false })
  }
  return { sentId: news.at(-1)?.id, refusals: [...refusals, ...refusalsOfFiles(request)] }
}
