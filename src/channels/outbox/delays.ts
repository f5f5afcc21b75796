import type { Clock } from '../../runtime/clock.ts'
import type { OutboxEntry } from './entries.ts'

/** The fields that make an entry wait. */
export const waitFrom = (nowMs: number, waitMs: number): Pick<OutboxEntry, 'notBeforeMs' | 'waitMs'> => ({
  notBeforeMs: nowMs + waitMs,
  waitMs,
})

/** Counts each entry's wait in elapsed time from when it is first read, so that setting the clock changes none. */
export class Delays {
  readonly #clock: Clock
  #ends = new Map<string, number>()
  /** The next attempts of ongoing entries, which are too frequent to store. */
  readonly #repeats = new Map<string, number>()

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Takes in the whole outbox, and forgets the rest. */
  track(entries: readonly OutboxEntry[]): void {
    const keys = new Set(entries.map(({ key }) => key))
    for (const key of this.#repeats.keys()) if (!keys.has(key)) this.#repeats.delete(key)
    const waiting = entries.filter(({ notBeforeMs }) => notBeforeMs)
    this.#ends = new Map(waiting.map((entry) => [waitKey(entry), this.#ends.get(waitKey(entry)) ?? this.#endOf(entry)]))
  }

  repeat({ key }: OutboxEntry, afterMs: number): void {
    this.#repeats.set(key, this.#clock.elapsed() + afterMs)
  }

  /** When the entry is due, in elapsed time. */
  dueOf(entry: OutboxEntry): number {
    const atOnce = Number.NEGATIVE_INFINITY
    return Math.max(this.#ends.get(waitKey(entry)) ?? atOnce, this.#repeats.get(entry.key) ?? atOnce)
  }

  /** The clock may also have been set back while no server was sending. */
  #endOf({ notBeforeMs = 0, waitMs = Number.POSITIVE_INFINITY }: OutboxEntry): number {
    return this.#clock.elapsed() + Math.min(notBeforeMs - this.#clock.now(), waitMs)
  }
}

const waitKey = ({ key, notBeforeMs }: OutboxEntry): string => `${key} ${notBeforeMs}`
