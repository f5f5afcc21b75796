import type { SessionState } from '../core/state/index.ts'
import type { Person } from '../core/vocabulary.ts'
import type { SessionEvent } from '../extended-core.ts'
import { sizeOf } from '../runtime/limits/sizes.ts'
import type { LogReader } from '../runtime/reading/log-reader.ts'
import { readTurns } from '../runtime/reading/reading.ts'
import { Projection } from '../view/audience/projection.ts'
import { reduceView } from '../view/reduce.ts'
import type { SessionView } from '../view/types.ts'
import { windowOf } from '../view/window.ts'

/** For all sessions together. Past it, those read longest ago go. */
const MOST_BYTES = 32 * 2 ** 20
/** Fewer turns are quickly read anew. */
const FEWEST_TURNS_KEPT = 16

interface Kept {
  /** Tells it from another reader's or size's, and from that of an earlier session with the same id. */
  key: string
  view: SessionView
  /** Of the events that it was folded from. */
  bytes: number
}

export type Recent = Pick<SessionView, 'turns' | 'messages' | 'summary' | 'wakes'>

/** Reads a session's latest turns. It keeps a long view, so that the next reply reads only the events since. */
export class RecentTurns {
  readonly #logs: LogReader
  readonly #pageBytes: number
  /** In the order of their last reading. */
  readonly #kept = new Map<string, Kept>()
  #bytes = 0

  constructor(logs: LogReader, pageBytes: number) {
    this.#logs = logs
    this.#pageBytes = pageBytes
  }

  async read(state: SessionState, turns: number, reader: Person): Promise<Recent> {
    const key = JSON.stringify([state.salt, turns, reader])
    const first = Math.max(1, state.counts.turns + 1 - turns)
    const earlier = this.#kept.get(state.id)
    const isUsable = earlier?.key === key && earlier.view.seq <= state.seq && earlier.view.turns.length < 2 * turns
    const kept = (isUsable && (await this.#caughtUp(earlier, state, reader))) || {
      key,
      ...(await this.#readAnew(state, turns, reader)),
    }
    const { view } = kept
    // One that its size has cut short would hold other turns than a new reading.
    if (view.turns.length >= FEWEST_TURNS_KEPT && (view.earlier ?? 1) <= first) this.#keep(state.id, kept)
    return {
      ...view,
      turns: view.turns.filter(({ number }) => number >= first),
      messages: view.messages.toSorted((a, b) => a.number - b.number),
    }
  }

  forget(sessionId: string): void {
    this.#bytes -= this.#kept.get(sessionId)?.bytes ?? 0
    this.#kept.delete(sessionId)
  }

  async #readAnew(state: SessionState, turns: number, reader: Person): Promise<Omit<Kept, 'key'>> {
    const { events, range } = await readTurns(this.#logs, state, { turns, mostBytes: this.#pageBytes })
    return { view: windowOf(state, events, range, reader), bytes: sizeOf(events) }
  }

  /** Undefined if it would outgrow a page. */
  async #caughtUp({ key, view, bytes }: Kept, state: SessionState, reader: Person): Promise<Kept | undefined> {
    const events: SessionEvent[] = []
    let total = bytes
    for await (const piece of this.#logs.forwards(state.id, view.seq, state.seq)) {
      total += sizeOf(piece)
      if (total > this.#pageBytes) return undefined
      events.push(...piece)
    }
    return { key, view: reduceView(view, new Projection(reader, state).events(events)), bytes: total }
  }

  #keep(sessionId: string, kept: Kept): void {
    this.forget(sessionId)
    this.#kept.set(sessionId, kept)
    this.#bytes += kept.bytes
    for (const id of this.#kept.keys()) {
      if (this.#bytes <= MOST_BYTES) return
      this.forget(id)
    }
  }
}
