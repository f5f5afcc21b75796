import { TurnwiseError } from '../core/errors.ts'
import type { SessionState } from '../core/state/index.ts'
import type { Person } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import { writtenIn } from '../runtime/limits/sizes.ts'
import { inlined } from '../runtime/messages/attachments.ts'
import type { RuntimeHost } from '../runtime/plugins/host.ts'
import { type Outline, readOutline } from '../runtime/reading/reading.ts'
import { carrierOf } from '../stores/contents.ts'
import { Projection } from '../view/audience/projection.ts'
import { partMarkdown, type TranscriptPart, transcriptParts } from '../view/markdown/transcript.ts'
import type { SessionView } from '../view/types.ts'
import { downloadBody } from './downloads.ts'

// Answers that can be large. Those that hold a whole log are read from the store as they are sent.

const PIECE_CHARS = 64 * 1024
const JSON_TYPE = 'application/json'
export const MARKDOWN = 'text/markdown'
export const JSON_LINES = 'application/x-ndjson'

export const inUtf8 = (mediaType: string): string => `${mediaType}; charset=utf-8`

export interface Source {
  host: RuntimeHost
  state: SessionState
  reader: Person
}

/** A reader may take minutes, and by then the id may be another session's. */
async function requireSame({ host, state }: Source): Promise<void> {
  if ((await host.state(state.id))?.salt !== state.salt)
    throw new TurnwiseError('not_found', 'The session was deleted while it was being read.')
}

/** Answers with these texts. Many are sent in pieces, and others go on between two. `check` comes before each piece. */
export async function documentOf(
  { pacer, clock }: RuntimeHost,
  mediaType: string,
  texts: Iterable<string> | AsyncIterable<string>,
  check?: () => Promise<void>,
): Promise<Response> {
  let isWhole = false
  async function* inPieces(): AsyncGenerator<Uint8Array> {
    let piece = ''
    for await (const text of texts) {
      piece += text
      if (piece.length < PIECE_CHARS) continue
      await check?.()
      yield Buffer.from(piece)
      piece = ''
      await pacer.turn()
    }
    await check?.()
    isWhole = true
    yield Buffer.from(piece)
  }
  // The first piece is made before the status is sent, so that a store that fails gets its usual answer.
  const pieces = inPieces()
  const first: Uint8Array<ArrayBuffer> = (await pieces.next()).value
  async function* all(): AsyncGenerator<Uint8Array> {
    yield first
    yield* pieces
  }
  const headers = { 'content-type': mediaType, 'cache-control': 'no-store', 'x-content-type-options': 'nosniff' }
  return new Response(isWhole ? first : downloadBody(all(), clock), { headers })
}

const logDocument = (source: Source, mediaType: string, texts: AsyncIterable<string>): Promise<Response> =>
  documentOf(source.host, mediaType, texts, () => requireSame(source))

export function viewJson(host: RuntimeHost, view: SessionView): Promise<Response> {
  const { messages, turns, actions, ...rest } = view
  function* texts(): Generator<string> {
    yield JSON.stringify(rest).slice(0, -1)
    for (const [name, items] of Object.entries({ messages, turns, actions })) {
      yield `,"${name}":[`
      for (const [index, item] of items.entries()) yield `${index > 0 ? ',' : ''}${JSON.stringify(item)}`
      yield ']'
    }
    yield '}'
  }
  return documentOf(host, JSON_TYPE, texts())
}

async function* eventsOf({ host, state, reader }: Source, after: number, limit: number): AsyncGenerator<SessionEvent> {
  const projection = new Projection(reader, state)
  for await (const piece of host.logs.forwards(state.id, after, Math.min(state.seq, after + limit)))
    yield* projection.events(piece)
}

/** `{ "events": […] }`. */
export function eventsJson(source: Source, after: number, limit: number): Promise<Response> {
  async function* texts(): AsyncGenerator<string> {
    yield '{"events":['
    for await (const event of eventsOf(source, after, limit))
      yield `${event.seq === after + 1 ? '' : ','}${JSON.stringify(event)}`
    yield ']}'
  }
  return logDocument(source, JSON_TYPE, texts())
}

/** An export stands alone, so it has the attachments' content. */
export function eventLines(source: Source): Promise<Response> {
  const { host, state } = source
  async function* texts(): AsyncGenerator<string> {
    for await (const event of eventsOf(source, 0, state.seq)) {
      const carrier = carrierOf(event)
      if (carrier?.attachments) carrier.attachments = await inlined(host, state.id, carrier.attachments)
      yield `${JSON.stringify(event)}\n`
    }
  }
  return logDocument(source, inUtf8(JSON_LINES), texts())
}

export function transcript(source: Source): Promise<Response> {
  const { host, state, reader } = source
  const eventAt = async (seq: number | undefined): Promise<SessionEvent | undefined> =>
    seq === undefined ? undefined : (await host.store.read(state.id, seq - 1, 1))[0]

  /** The outline is the reader's, so it names only texts and outputs that they may read. */
  async function whole(part: TranscriptPart, { textSeqs, outputSeqs }: Outline): Promise<TranscriptPart> {
    if (typeof part === 'function') return part
    if ('description' in part) {
      const event = await eventAt(outputSeqs.get(part.id))
      return event?.type === 'action_settled' ? { ...part, output: event.output } : part
    }
    const event = await eventAt(textSeqs.get(part.id))
    return { ...part, text: (event && writtenIn(event)?.text) ?? part.text }
  }

  async function* texts(): AsyncGenerator<string> {
    const outline = await readOutline(host.logs, state, reader)
    for (const [index, part] of transcriptParts(outline.view).entries())
      yield `${index > 0 ? '\n\n' : ''}${partMarkdown(await whole(part, outline))}`
    yield '\n'
  }
  return logDocument(source, inUtf8(MARKDOWN), texts())
}
