import { fill } from '../../core/language/sentences.ts'
import type { Attachment } from '../../core/vocabulary.ts'
import { identifier } from '../../runtime/inputs.ts'
import { traceOf } from '../../runtime/log.ts'
import { encodeDataUrl } from '../../stores/data-urls.ts'
import type { IncomingFile, IncomingMessage } from '../channel.ts'
import { ChannelError, isPermanent } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { unlessAborted } from '../waiting.ts'

const FETCH_TIME_MS = 60_000
/** A file that keeps failing must not hold up its conversation, or its service's whole queue, for ever. */
const MOST_ATTEMPTS = 3
const FAILURES_KEPT = 1000
/** For the head of a `data:` URL, and for a line that says what was left out. */
const SPARE_BYTES = 1024
const NAME_CHARS = 200

export interface Downloaded {
  attachments: Attachment[]
  /** A sentence for each file that was left out. */
  omissions: string[]
}

/** Fetches the files of messages, within the limits of a message. */
export class Downloads {
  readonly #env: ChannelsEnv
  /** How often each message has failed for a file's sake. */
  readonly #failures = new Map<string, number>()

  constructor(env: ChannelsEnv) {
    this.#env = env
  }

  /** It rejects for a fault that may pass, so that the message is delivered again. */
  async of({ id, files = [], attachments: ready = [] }: IncomingMessage, text: string): Promise<Downloaded> {
    const { sentences: words, host } = this.#env
    const { attachments: count, requestBytes } = host.config.limits
    const attachments = [...ready]
    const omissions: string[] = []
    const tooLarge = fill(words.fileTooLarge, { megabytes: Number(((requestBytes * 0.75) / 2 ** 20).toPrecision(2)) })
    for (const file of files) {
      const name = file.name?.slice(0, NAME_CHARS).toWellFormed()
      const mediaType = identifier.safeParse(file.mediaType).data ?? 'application/octet-stream'
      const usedBytes = attachments.reduce((sum, { url }) => sum + url.length, Buffer.byteLength(text))
      // The limit counts base64, which is a third longer.
      const roomBytes = (requestBytes - usedBytes - SPARE_BYTES * files.length) * 0.75
      const got =
        attachments.length >= count
          ? fill(words.tooManyFiles, { count })
          : await read(file, roomBytes).catch((error: unknown) => this.#giveUp(id, error))
      if (got instanceof Uint8Array) attachments.push({ url: encodeDataUrl(mediaType, got), mediaType, name })
      else omissions.push(fill(words.fileLeftOut, { name: name ?? mediaType, cause: got ?? tooLarge }))
    }
    this.#failures.delete(id)
    return { attachments, omissions }
  }

  #giveUp(id: string, error: unknown): string {
    const failures = (this.#failures.get(id) ?? 0) + 1
    if (!isPermanent(error) && failures < MOST_ATTEMPTS) {
      if (this.#failures.size >= FAILURES_KEPT) this.#failures.clear()
      this.#failures.set(id, failures)
      throw error
    }
    this.#env.host.log.warn(traceOf(error), 'A file could not be fetched, and was left out of its message.')
    return this.#env.sentences.fileUnreadable
  }
}

/** Undefined if it is too large. */
async function read(file: IncomingFile, mostBytes: number): Promise<Uint8Array | undefined> {
  if ((file.bytes ?? 0) > mostBytes) return undefined
  const signal = AbortSignal.timeout(FETCH_TIME_MS)
  const got = await unlessAborted(file.fetch(signal), signal)
  if (got instanceof Uint8Array) return got.length > mostBytes ? undefined : got
  if (!got.ok) {
    await got.body?.cancel()
    const permanent = got.status < 500 && got.status !== 408 && got.status !== 429
    throw new ChannelError(`A file could not be fetched (${got.status}).`, { permanent })
  }
  const chunks: Uint8Array[] = []
  let bytes = 0
  for await (const chunk of got.body ?? []) {
    bytes += chunk.length
    if (bytes > mostBytes) return undefined
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}
