import type { Command } from '../../extended-core.ts'
import type { Delta } from '../../view/types.ts'
import type { WorkerSession } from './worker-session.ts'

const COALESCE_MS = 200

export interface TextPiece {
  offset: number
  text: string
}

/** A text that a worker streams. Viewers get each piece at once, and the log gets them joined. */
export class Stream {
  text = ''
  loggedLength = 0
  readonly toDelta: (piece: TextPiece) => Delta
  readonly toReport: (piece: TextPiece) => Command

  constructor(toDelta: (piece: TextPiece) => Delta, toReport: (piece: TextPiece) => Command) {
    this.toDelta = toDelta
    this.toReport = toReport
  }
}

/** Gathers what a worker says while it runs, so that a fast stream doesn't cost a commit a token. */
export class OutputBuffer {
  readonly #session: WorkerSession
  readonly #streams = new Set<Stream>()
  #latest: Map<string, Command> | undefined
  #cancelFlush: (() => void) | undefined

  constructor(session: WorkerSession) {
    this.#session = session
  }

  write(stream: Stream, text: string): void {
    if (text === '') return
    const piece = { offset: stream.text.length, text }
    stream.text += text
    this.#streams.add(stream)
    this.#session.env.broadcaster.publishDelta(this.#session.id, stream.toDelta(piece))
    this.#flushSoon()
  }

  /** A report of which only the latest with each key matters. */
  replace(key: string, report: Command): void {
    this.#latest ??= new Map()
    this.#latest.set(key, report)
    this.#flushSoon()
  }

  flush(): void {
    if (!this.#cancelFlush) return
    this.close()
    for (const stream of this.#streams) {
      const offset = stream.loggedLength
      stream.loggedLength = stream.text.length
      if (offset < stream.text.length) this.#session.tell(stream.toReport({ offset, text: stream.text.slice(offset) }))
    }
    const latest = this.#latest
    this.#latest = undefined
    for (const report of latest?.values() ?? []) this.#session.tell(report)
  }

  streamed(): Delta[] {
    return [...this.#streams].map((stream) => stream.toDelta({ offset: 0, text: stream.text }))
  }

  close(): void {
    this.#cancelFlush?.()
    this.#cancelFlush = undefined
  }

  #flushSoon(): void {
    this.#cancelFlush ??= this.#session.env.clock.after(COALESCE_MS, () => this.flush())
  }
}
