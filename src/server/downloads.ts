import type { Attachment } from '../core/vocabulary.ts'
import type { Clock } from '../runtime/clock.ts'

const PIECE_BYTES = 64 * 1024
/** A reader that takes nothing for this long is cut off, since the content waits in memory. */
const STALLED_MS = 120_000
/** With room for two pieces, a body of one is over at once, whether or not anybody reads it. */
const READ_AHEAD = { highWaterMark: 2 }

/**
 * Types that no browser runs. All others are served as plain bytes: headers don't follow a body into a `blob:` URL,
 * but its type does, and HTML or SVG there would run as the page that fetched it.
 */
const INERT_TYPE = /^(?:image\/(?:png|jpeg|gif|webp|avif)|(?:audio|video)\/[a-z\d.-]+|text\/plain|application\/pdf)$/

function typeOf({ mediaType }: Attachment): string {
  const essence = mediaType.replace(/;.*/s, '').trim().toLowerCase()
  return INERT_TYPE.test(essence) ? essence : 'application/octet-stream'
}

/** As RFC 8187 has it, which also leaves no character that could end the header. */
function dispositionOf({ name }: Attachment): string {
  if (!name) return 'attachment'
  const percent = (character: string): string => `%${character.charCodeAt(0).toString(16).toUpperCase()}`
  return `attachment; filename*=UTF-8''${encodeURIComponent(name.toWellFormed()).replace(/['()*]/g, percent)}`
}

export const downloadHeaders = (attachment: Attachment): Record<string, string> => ({
  'content-type': typeOf(attachment),
  'content-length': String(attachment.bytes),
  'content-disposition': dispositionOf(attachment),
  'content-security-policy': "sandbox; default-src 'none'",
  'x-content-type-options': 'nosniff',
  // A copy in a cache would outlive the token and the session.
  'cache-control': 'no-store',
})

/** Gives out a body as fast as it is taken. `onEnd` is called once, when it is all out or the reader has gone. */
export function downloadBody(
  content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>,
  clock: Clock,
  onEnd: () => void = () => {},
): ReadableStream<Uint8Array> {
  const pieces = inPieces(content)
  let cancelStall: (() => void) | undefined
  let isOver = false
  function end(): void {
    if (isOver) return
    isOver = true
    cancelStall?.()
    pieces.return(undefined).catch(() => {})
    onEnd()
  }
  return new ReadableStream(
    {
      async pull(controller) {
        const fail = (error: unknown): undefined => {
          if (!isOver) controller.error(error)
          end()
        }
        cancelStall?.()
        const piece = await pieces.next().catch(fail)
        if (!piece || isOver) return
        if (piece.done) {
          controller.close()
          return end()
        }
        controller.enqueue(piece.value)
        cancelStall = clock.after(STALLED_MS, () => fail(new Error('The download stalled.')), { background: true })
      },
      cancel: end,
    },
    READ_AHEAD,
  )
}

async function* inPieces(content: Iterable<Uint8Array> | AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  for await (const chunk of content)
    for (let start = 0; start < chunk.length; start += PIECE_BYTES) yield chunk.subarray(start, start + PIECE_BYTES)
}

/** The same response, which calls `onEnd` once it no longer waits in memory. */
export function whenTaken(response: Response, clock: Clock, onEnd: () => void): Response {
  const { body, headers } = response
  if (body && headers.get('content-type') !== 'text/event-stream')
    return new Response(downloadBody(body, clock, onEnd), response)
  onEnd()
  return response
}
