import type { RuntimeOptions } from '../../src/index.ts'

export type Clock = NonNullable<RuntimeOptions['clock']>

interface Timer {
  dueMs: number
  callback: () => void
}

/**
 * The true time of a run. It works as `virtualClock` does, but never waits for the event loop, whose turns cost a system
 * call each. Node runs a tick that a promise has queued only after all other promises, which is as good.
 */
export class TrueClock implements Clock {
  #nowMs = Date.parse('2030-01-01T09:00:00Z')
  /** The soonest first. */
  readonly #timers: Timer[] = []
  readonly #deferred: (() => void)[] = []
  #advancing: { untilMs: number; resolve: () => void } | undefined
  #isScheduled = false

  readonly now = (): number => this.#nowMs
  readonly elapsed = this.now

  readonly after = (delayMs: number, callback: () => void): (() => void) => {
    const timers = this.#timers
    const timer = { dueMs: this.#nowMs + Math.max(0, delayMs), callback }
    timers.splice(timers.findLastIndex(({ dueMs }) => dueMs <= timer.dueMs) + 1, 0, timer)
    return () => {
      const index = timers.indexOf(timer)
      if (index >= 0) timers.splice(index, 1)
    }
  }

  readonly defer = (callback: () => void): void => {
    this.#deferred.push(callback)
    this.#schedule()
  }

  sleep(delayMs: number): Promise<void> {
    return new Promise((resolve) => this.after(delayMs, resolve))
  }

  /** Moves time on. Each timer on the way fires, and all that follows from it happens before the next. */
  advance(byMs: number): Promise<void> {
    return new Promise((resolve) => {
      this.#advancing = { untilMs: this.#nowMs + byMs, resolve }
      this.#schedule()
    })
  }

  #schedule(): void {
    if (this.#isScheduled) return
    this.#isScheduled = true
    void Promise.resolve().then(this.#queueTick)
  }

  readonly #queueTick = (): void => process.nextTick(this.#runNext)

  readonly #runNext = (): void => {
    this.#isScheduled = false
    const callback = this.#deferred.shift() ?? this.#moveOn()
    if (!callback) return
    this.#schedule()
    callback()
  }

  /** Goes to the next timer, or to the end of the advance, and gives what is to run then. */
  #moveOn(): (() => void) | undefined {
    if (!this.#advancing) return undefined
    const { untilMs, resolve } = this.#advancing
    const timer = (this.#timers[0]?.dueMs ?? Infinity) <= untilMs ? this.#timers.shift() : undefined
    this.#nowMs = timer?.dueMs ?? untilMs
    if (!timer) this.#advancing = undefined
    return timer?.callback ?? resolve
  }
}
