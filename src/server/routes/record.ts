import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import { personNamed } from '../../core/people/people.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Person } from '../../core/vocabulary.ts'
import { parseInput, rangeInput } from '../../runtime/inputs.ts'
import { handoffMarkdown } from '../../view/markdown/handoff.ts'
import type { App, ServerContext } from '../context.ts'
import { documentOf, eventLines, eventsJson, inUtf8, JSON_LINES, MARKDOWN, transcript } from '../documents.ts'
import { endpoints, wantsStream } from '../endpoint.ts'
import { frame } from '../event-streams.ts'
import { eventsSchema, handoffSchema, queryFlag, queryNumber } from '../schemas.ts'

const eventsQuery = z.object({
  after: queryNumber.optional(),
  limit: queryNumber.optional(),
  deltas: queryFlag.optional(),
})

function participantNamed(state: SessionState, name: string): Person {
  const person = personNamed(state, name)
  return person.role === 'participant' ? person : refuse('not_found', `for: this session has no participant "${name}".`)
}

/** The routes that read a session's record. */
export function recordRoutes(app: App, context: ServerContext): void {
  const { runtime, host, streams } = context
  const route = endpoints(app, context)
  const stateOf = async (sessionId: string): Promise<SessionState> =>
    (await host.state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}".`)

  route(
    {
      method: 'get',
      path: '/sessions/:id/events',
      summary: "Read a session's events, or stream them and resume with Last-Event-ID",
      verb: 'read',
      query: eventsQuery,
      response: eventsSchema,
      alsoAs: ['text/event-stream'],
    },
    async ({ c, sessionId, query: { deltas = false, ...range }, by, credential }) => {
      if (!wantsStream(c)) {
        const { after, limit } = parseInput(rangeInput, range)
        return eventsJson({ host, state: await stateOf(sessionId), reader: by }, after, limit)
      }
      const lastEventId = c.req.header('last-event-id')
      const after = lastEventId ? parseInput(queryNumber, lastEventId, 'Last-Event-ID') : (range.after ?? 0)
      const { seq } = await stateOf(sessionId)
      if (after > seq) refuse('wrong_state', `This session has only ${seq} events. Read its view again.`)
      async function* frames(signal: AbortSignal): AsyncGenerator<string> {
        for await (const updates of host.follow(sessionId, { after, signal, withDeltas: deltas, reader: by })) {
          yield updates.map((update) => frame(update, 'seq' in update ? update.seq : undefined)).join('')
        }
      }
      return streams.respond(c.req.raw, frames, { credential, sessionId })
    },
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id/handoff',
      summary: 'Read the handoff note: what is open, for whoever takes over',
      verb: 'handoff',
      query: z.object({ format: z.enum(['json', 'markdown']).optional() }),
      response: handoffSchema,
      alsoAs: [MARKDOWN],
    },
    async ({ c, sessionId, query, by }) => {
      const note = await runtime.handoff(sessionId, by)
      const format = query.format ?? (c.req.header('accept')?.includes(MARKDOWN) ? 'markdown' : 'json')
      return format === 'markdown' ? documentOf(host, inUtf8(MARKDOWN), [handoffMarkdown(note)]) : note
    },
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id/export',
      summary: 'Export a whole session, as a transcript or as its events',
      verb: 'export',
      query: z.object({
        format: z.enum(['markdown', 'jsonl']).default('markdown'),
        for: z
          .string()
          .optional()
          .describe("A participant's name in the session. The export then has only what they may read."),
      }),
      alsoAs: [MARKDOWN, JSON_LINES],
    },
    async ({ sessionId, query, by }) => {
      const state = await stateOf(sessionId)
      const source = { host, state, reader: query.for === undefined ? by : participantNamed(state, query.for) }
      return query.format === 'markdown' ? transcript(source) : eventLines(source)
    },
  )
}
