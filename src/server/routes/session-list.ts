import { z } from 'zod'
import { may } from '../../core/people/rights.ts'
import { STATUSES } from '../../core/vocabulary.ts'
import type { ListChange } from '../../runtime/reading/broadcaster.ts'
import {
  isListedFor,
  listOneSession,
  listSessions,
  requireFilterRights,
  type SessionList,
} from '../../runtime/reading/listing.ts'
import type { Runtime } from '../../runtime/runtime.ts'
import { summaryFor } from '../../view/audience/projection.ts'
import { summaryOf } from '../../view/summary.ts'
import type { App, ServerContext } from '../context.ts'
import type { Credential } from '../credentials.ts'
import { endpoints, wantsStream } from '../endpoint.ts'
import { mayEnter } from '../entering.ts'
import { frame } from '../event-streams.ts'
import { listSchema, queryFlag, queryNumber } from '../schemas.ts'

const METADATA_PREFIX = 'metadata.'

const listQuery = z.object({
  status: z.enum(STATUSES).optional(),
  needsYou: queryFlag.optional(),
  search: z.string().optional().describe('Words that were said in a session, or part of its id, title or goal.'),
  owner: z.string().optional().describe("A person's id."),
  assignee: z.string().optional().describe("A person's id."),
  unassigned: queryFlag.optional(),
  cursor: z.string().optional(),
  limit: queryNumber.optional(),
})

function metadataIn(url: string): Record<string, string> | undefined {
  const wanted = [...new URL(url).searchParams].filter(([name]) => name.startsWith(METADATA_PREFIX))
  if (wanted.length === 0) return undefined
  return Object.fromEntries(wanted.map(([name, value]) => [name.slice(METADATA_PREFIX.length), value]))
}

export function sessionListRoutes(app: App, context: ServerContext): void {
  const { runtime, host, streams } = context

  endpoints(app, context)(
    {
      method: 'get',
      path: '/sessions',
      summary:
        'List sessions, the last updated first, or stream changes to the list. `metadata.KEY=VALUE` also filters',
      verb: 'list',
      query: listQuery,
      response: listSchema,
      alsoAs: ['text/event-stream'],
    },
    async ({ c, query: { unassigned, ...query }, by, credential }): Promise<SessionList | Response> => {
      if (wantsStream(c))
        return streams.respond(c.req.raw, (signal) => listChanges(runtime, credential, signal), { credential })
      const filter = { ...query, assignee: unassigned ? null : query.assignee, metadata: metadataIn(c.req.url) }
      if (credential.session) {
        requireFilterRights(by, filter)
        // A token's name proves nothing beyond its one session: another customer may have the same.
        const state = await host.state(credential.session.id)
        return state ? listOneSession(host, summaryOf(state), filter, by) : { sessions: [], next: null }
      }
      return listSessions(host, filter, by, (summary) => mayEnter(credential, summary))
    },
  )
}

/** It watches from the call on, not from the first read. Only a session's latest change waits for a slow viewer. */
function listChanges(runtime: Runtime, credential: Credential, signal: AbortSignal): AsyncIterable<string> {
  const waiting = new Map<string, ListChange>()
  const shownTo = changesShownTo(credential)
  let wake = (): void => {}
  const stopWatching = runtime.watch((change) => {
    waiting.set(change.type === 'deleted' ? change.id : change.session.id, change)
    wake()
  })
  signal.addEventListener('abort', () => {
    stopWatching()
    wake()
  })
  async function* frames(): AsyncGenerator<string> {
    while (!signal.aborted) {
      if (waiting.size === 0) {
        await new Promise<void>((resolve) => {
          wake = resolve
        })
      }
      const changes = [...waiting.values()]
      waiting.clear()
      const shown = (await Promise.all(changes.map(shownTo))).filter((change) => change !== undefined)
      if (shown.length > 0) yield shown.map((change) => frame(change)).join('')
    }
  }
  return frames()
}

/** A deletion names no owner, so a reader who may not list everything hears of it only for a session that they were shown. */
function changesShownTo(credential: Credential): (change: ListChange) => Promise<ListChange | undefined> {
  const { by, actor, session } = credential
  if (!credential.mayEnter && may(actor, 'list')) return async (change) => change
  const shownIds = new Set<string>()
  return async (change) => {
    if (change.type === 'deleted') return shownIds.delete(change.id) ? change : undefined
    const { id } = change.session
    const isListed =
      (session !== undefined || isListedFor(by, change.session)) && (await mayEnter(credential, change.session))
    if (!isListed) return shownIds.delete(id) ? { type: 'deleted', id } : undefined
    shownIds.add(id)
    return { type: 'changed', session: summaryFor(by, change.session) }
  }
}
