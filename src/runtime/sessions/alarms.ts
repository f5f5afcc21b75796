import type { Clock } from '../clock.ts'
import { SMALLEST_JUMP_MS } from './clock-jumps.ts'

/** A timer counts elapsed time, and so runs wrong when the clock is set or the machine sleeps. None is longer than this. */
const LONGEST_WAIT_MS = 30_000

/** Rings for each of any number of ids at its time on the clock. Only those that are nearly due have a timer. */
export class Alarms {
  readonly #clock: Clock
  readonly #ring: (id: string) => void
  readonly #later = new Map<string, number>()
  readonly #soon = new Map<string, () => void>()
  #cancelLook: (() => void) | undefined

  constructor(clock: Clock, ring: (id: string) => void) {
    this.#clock = clock
    this.#ring = ring
  }

  set(id: string, dueMs: number): void {
    this.clear(id)
    const leftMs = dueMs - this.#clock.now()
    if (leftMs <= 0) this.#ring(id)
    else if (leftMs <= 2 * LONGEST_WAIT_MS)
      this.#soon.set(
        id,
        this.#clock.after(leftMs, () => this.set(id, dueMs)),
      )
    else {
      this.#later.set(id, dueMs)
      this.#cancelLook ??= this.#clock.after(LONGEST_WAIT_MS, () => this.#lookAhead())
    }
  }

  clear(id: string): void {
    this.#soon.get(id)?.()
    this.#soon.delete(id)
    this.#later.delete(id)
  }

  close(): void {
    this.#cancelLook?.()
    for (const cancel of this.#soon.values()) cancel()
  }

  #lookAhead(): void {
    const horizonMs = this.#clock.now() + 2 * LONGEST_WAIT_MS
    for (const [id, dueMs] of this.#later) if (dueMs < horizonMs) this.set(id, dueMs)
    this.#cancelLook = this.#later.size > 0 ? this.#clock.after(LONGEST_WAIT_MS, () => this.#lookAhead()) : undefined
  }
}

/** The one timer of a session that is in memory. */
export class TickTimer {
  readonly #clock: Clock
  readonly #onDue: () => void
  #set: { dueMs: number; elapsedDueMs: number; cancel: () => void } | undefined

  constructor(clock: Clock, onDue: () => void) {
    this.#clock = clock
    this.#onDue = onDue
  }

  /** Null switches it off. It may go off before a distant time, and is then set again. */
  set(dueMs: number | null): void {
    if (dueMs === null) this.#clear()
    else this.#setFor(dueMs)
  }

  #setFor(dueMs: number): void {
    const leftMs = dueMs - this.#clock.now()
    const elapsedDueMs = this.#clock.elapsed() + leftMs
    // The same time on the clock comes sooner once the clock has been set ahead.
    if (this.#set?.dueMs === dueMs && this.#set.elapsedDueMs - elapsedDueMs < SMALLEST_JUMP_MS) return
    this.#clear()
    const cancel = this.#clock.after(Math.min(leftMs, LONGEST_WAIT_MS), () => {
      this.#set = undefined
      this.#onDue()
    })
    this.#set = { dueMs, elapsedDueMs, cancel }
  }

  #clear(): void {
    this.#set?.cancel()
    this.#set = undefined
  }
}
