import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import type { SessionEvent } from '../../core/events/index.ts'
import { personNamed } from '../../core/people.ts'
import type { SessionState } from '../../core/state.ts'
import type { Person } from '../../core/vocabulary.ts'
import { inlined } from '../../runtime/attachments.ts'
import { parseInput } from '../../runtime/inputs.ts'
import { carrierOf } from '../../stores/contents.ts'
import type { Store } from '../../stores/store.ts'
import { handoffMarkdown } from '../../view/markdown/handoff.ts'
import { transcriptMarkdown } from '../../view/markdown/transcript.ts'
import type { App, ServerContext } from '../context.ts'
import { endpoints, wantsStream } from '../endpoint.ts'
import { frame } from '../event-streams.ts'
import { eventsSchema, handoffSchema, queryFlag, queryNumber } from '../schemas.ts'

const MARKDOWN = 'text/markdown'
const JSON_LINES = 'application/x-ndjson'
const EXPORT_PIECE_CHARS = 64 * 1024

const eventsQuery = z.object({
  after: queryNumber.optional(),
  limit: queryNumber.optional(),
  deltas: queryFlag.optional(),
})

function document(body: string | ReadableStream<Uint8Array>, mediaType: string): Response {
  return new Response(body, {
    headers: {
      'content-type': `${mediaType}; charset=utf-8`,
      'cache-control': 'no-store',
      'x-content-type-options': 'nosniff',
    },
  })
}

/** An export stands alone, so it has the attachments' content. That is read as it is sent, one message at a time. */
async function* exportedLines(
  store: Store,
  sessionId: string,
  events: readonly SessionEvent[],
): AsyncGenerator<Uint8Array> {
  let lines = ''
  for (const stored of events) {
    const event = carrierOf(stored)?.attachments ? structuredClone(stored) : stored
    const carrier = carrierOf(event)
    if (carrier?.attachments) carrier.attachments = await inlined(store, sessionId, carrier.attachments)
    lines += `${JSON.stringify(event)}\n`
    if (lines.length < EXPORT_PIECE_CHARS) continue
    yield Buffer.from(lines)
    lines = ''
  }
  yield Buffer.from(lines)
}

function streamOf(pieces: AsyncIterator<Uint8Array>): ReadableStream<Uint8Array> {
  return new ReadableStream({
    async pull(controller) {
      const piece = await pieces.next()
      if (piece.done) controller.close()
      else controller.enqueue(piece.value)
    },
  })
}

function participantNamed(state: SessionState | undefined, name: string): Person {
  const person = state && personNamed(state, name)
  return person?.role === 'participant'
    ? person
    : refuse('not_found', `for: this session has no participant "${name}".`)
}

/** The routes that read a session's record. */
export function recordRoutes(app: App, context: ServerContext): void {
  const { runtime, host, streams } = context
  const route = endpoints(app, context)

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
      if (!wantsStream(c)) return { events: await runtime.log(sessionId, range, by) }
      const lastEventId = c.req.header('last-event-id')
      const after = lastEventId ? parseInput(queryNumber, lastEventId, 'Last-Event-ID') : (range.after ?? 0)
      const { seq } = (await host.state(sessionId)) ?? refuse('not_found', `There is no session "${sessionId}".`)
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
      return format === 'markdown' ? document(handoffMarkdown(note), MARKDOWN) : note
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
      const reader = query.for === undefined ? by : participantNamed(await host.state(sessionId), query.for)
      if (query.format === 'markdown') {
        const view = await runtime.view(sessionId, { turns: Number.MAX_SAFE_INTEGER }, reader)
        return document(transcriptMarkdown(view), MARKDOWN)
      }
      const events = await runtime.log(sessionId, {}, reader)
      return document(streamOf(exportedLines(host.store, sessionId, events)), JSON_LINES)
    },
  )
}
