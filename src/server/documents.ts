import { TurnwiseError } from '../core/errors.ts'
import type { SessionEvent } from '../core/events/index.ts'
import type { SessionState } from '../core/state.ts'
import type { Person } from '../core/vocabulary.ts'
import { inlined } from '../runtime/attachments.ts'
import type { RuntimeHost } from '../runtime/host.ts'
import { type Outline, readOutline } from '../runtime/reading.ts'
import { writtenIn } from '../runtime/sizes.ts'
import { carrierOf } from '../stores/contents.ts'
import { Projection } from '../view/audience/projection.ts'
import { partMarkdown, type TranscriptPart, transcriptParts } from '../view/markdown/transcript.ts'

// Answers that hold a whole log. They are read from the store as they are sent, so their size costs no memory.

const PIECE_CHARS = 64 * 1024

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

/** Sends texts on in pieces, and lets others go on between two. */
async function* encoded(source: Source, texts: AsyncIterable<string>): AsyncGenerator<Uint8Array> {
  let piece = ''
  for await (const text of texts) {
    piece += text
    if (piece.length < PIECE_CHARS) continue
    await requireSame(source)
    yield Buffer.from(piece)
    piece = ''
    await source.host.pacer.turn()
  }
  await requireSame(source)
  yield Buffer.from(piece)
}

async function* eventsOf({ host, state, reader }: Source, after: number, limit: number): AsyncGenerator<SessionEvent> {
  const projection = new Projection(reader, state)
  for await (const piece of host.logs.forwards(state.id, after, Math.min(state.seq, after + limit)))
    yield* projection.events(piece)
}

/** `{ "events": […] }`. */
export function eventsJson(source: Source, after: number, limit: number): AsyncGenerator<Uint8Array> {
  async function* texts(): AsyncGenerator<string> {
    yield '{"events":['
    for await (const event of eventsOf(source, after, limit))
      yield `${event.seq === after + 1 ? '' : ','}${JSON.stringify(event)}`
    yield ']}'
  }
  return encoded(source, texts())
}

/** An export stands alone, so it has the attachments' content. */
export function eventLines(source: Source): AsyncGenerator<Uint8Array> {
  const { host, state } = source
  async function* texts(): AsyncGenerator<string> {
    for await (const event of eventsOf(source, 0, state.seq)) {
      const carrier = carrierOf(event)
      if (carrier?.attachments) carrier.attachments = await inlined(host, state.id, carrier.attachments)
      yield `${JSON.stringify(event)}\n`
    }
  }
  return encoded(source, texts())
}

export function transcript(source: Source): AsyncGenerator<Uint8Array> {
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
  return encoded(source, texts())
}
