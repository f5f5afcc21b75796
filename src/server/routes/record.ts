import { z } from 'zod'
import { refuse } from '../../core/errors.ts'
import type { SessionEvent } from '../../core/events/index.ts'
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

/** The routes that read a session's record. */
export function recordRoutes(app: App, context: ServerContext): void {
  const { runtime, host, streams } = context
  const route = endpoints(app, context)

  route(
    {
      method: 'get',
      path: '/sessions/:id/events',
      summary: "Read a session's events, or stream them and resume with Last-Event-ID",
      access: 'session',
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
      return streams.respond(c.req.raw, frames, { credential })
    },
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id/handoff',
      summary: 'Read the handoff note: what is open, for whoever takes over',
      access: 'operator',
      query: z.object({ format: z.enum(['json', 'markdown']).optional() }),
      response: handoffSchema,
      alsoAs: [MARKDOWN],
    },
    async ({ c, sessionId, query }) => {
      const note = await runtime.handoff(sessionId)
      const format = query.format ?? (c.req.header('accept')?.includes(MARKDOWN) ? 'markdown' : 'json')
      return format === 'markdown' ? document(handoffMarkdown(note), MARKDOWN) : note
    },
  )

  route(
    {
      method: 'get',
      path: '/sessions/:id/export',
      summary: 'Export a whole session, as a transcript or as its events',
      access: 'operator',
      query: z.object({ format: z.enum(['markdown', 'jsonl']).default('markdown') }),
      alsoAs: [MARKDOWN, JSON_LINES],
    },
    async ({ sessionId, query }) => {
      if (query.format === 'markdown')
        return document(transcriptMarkdown(await runtime.view(sessionId, { turns: Number.MAX_SAFE_INTEGER })), MARKDOWN)
      const events = await runtime.log(sessionId)
      return document(streamOf(exportedLines(host.store, sessionId, events)), JSON_LINES)
    },
  )
}
