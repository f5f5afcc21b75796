import type { SessionEvent } from '../../extended-core.ts'
import type { Store } from '../../stores/store.ts'
import type { Pacer } from '../limits/pacer.ts'

const PIECE_BYTES = 256 * 1024
const PIECE_EVENTS = 2000
const FIRST_EVENTS_BACK = 256

/** Reads logs of any size in pieces, and lets other sessions go on between two. */
export class LogReader {
  readonly #store: Store
  readonly #pacer: Pacer

  constructor(store: Store, pacer: Pacer) {
    this.#store = store
    this.#pacer = pacer
  }

  /** One piece of the events that follow `after`. */
  piece(sessionId: string, after: number, limit = PIECE_EVENTS): Promise<SessionEvent[]> {
    return this.#store.read(sessionId, after, Math.min(limit, PIECE_EVENTS), PIECE_BYTES)
  }

  /** The events that follow `after`, up to `lastSeq`. It ends early if the session is erased meanwhile. */
  async *forwards(sessionId: string, after: number, lastSeq: number): AsyncGenerator<SessionEvent[]> {
    for (let seq = after; seq < lastSeq; ) {
      if (seq > after) await this.#pacer.turn()
      const events = await this.piece(sessionId, seq, lastSeq - seq)
      if (events.length === 0) return
      seq += events.length
      yield events
    }
  }

  /** From `lastSeq` down to the `seq` that `firstSeq` gives by then. Each piece has its latest event first. */
  async *backwards(sessionId: string, lastSeq: number, firstSeq: () => number): AsyncGenerator<SessionEvent[]> {
    let count = FIRST_EVENTS_BACK
    let mayGrow = true
    for (let end = lastSeq, reads = 0; end >= firstSeq(); reads++) {
      if (reads > 0) await this.#pacer.turn()
      const after = Math.max(firstSeq() - 1, end - count)
      const events = await this.#store.read(sessionId, after, end - after, 2 * PIECE_BYTES)
      if (events.length === 0) return
      // A store cuts a piece at its far end, so a cut one is of no use here, and fewer events are asked for.
      const isWhole = events.length === end - after
      if (!isWhole) count = Math.min(events.length, Math.ceil((end - after) / 2))
      else if (mayGrow) count = Math.min(2 * count, PIECE_EVENTS)
      mayGrow = isWhole
      if (!isWhole) continue
      end = after
      yield events.reverse()
    }
  }
}
