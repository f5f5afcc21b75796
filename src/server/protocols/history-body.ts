import { identifier } from '../../runtime/inputs.ts'
import { attachmentsOf } from '../../runtime/messages/attachments.ts'
import { addressed } from '../../view/attachment-urls.ts'
import { declaredBytesOf, readJson } from '../body.ts'
import type { ServerContext } from '../context.ts'
import type { BodyReader } from '../endpoint.ts'
import { MOST_HISTORY_VALUES, refuseHistory } from './history.ts'
import type { HistoryShape } from './long-history.ts'
import { callerOf, enter } from './streaming.ts'

/** How many messages of the largest size a request can bring that the session lacks, as one does after an outage. */
const LARGEST_MESSAGES_AT_ONCE = 4

/** Reads a request that holds a client's whole history, to which the limit for one message doesn't apply. */
export function historyBody(context: ServerContext, shape: HistoryShape): BodyReader {
  const { config, store, pacer } = context.host
  const { requestBytes, historyBytes } = config.limits
  const keptBytes = requestBytes * LARGEST_MESSAGES_AT_ONCE

  return async (call, hold) => {
    const request = call.c.req.raw
    const declaredBytes = declaredBytesOf(request)
    if (declaredBytes !== undefined && declaredBytes > historyBytes) refuseHistory(historyBytes)
    if (declaredBytes !== undefined && declaredBytes <= requestBytes)
      return readJson(request, hold, pacer, MOST_HISTORY_VALUES)
    async function urlsOf(sessionId: string, id: string): Promise<string[] | undefined> {
      if (![sessionId, id].every((each) => identifier.safeParse(each).success)) return undefined
      if (!(await enter(context, callerOf(context, call, sessionId)))) return undefined
      const state = await context.host.state(sessionId)
      const attachments = state && (await attachmentsOf(store, state, id, call.by))
      return attachments && addressed(sessionId, { id, attachments }).map(({ url }) => url)
    }
    // A body of unknown length is left as it is for as long as it may prove short.
    const limits = { bodyBytes: historyBytes, keptBytes, leanBytes: declaredBytes === undefined ? requestBytes : 0 }
    // Few servers ever need its parser.
    const { readLongHistory } = await import('./long-history.ts')
    return readLongHistory(request, { shape, limits, hold, urlsOf })
  }
}
