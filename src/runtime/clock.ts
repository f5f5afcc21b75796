/** The runtime's only source of time. Tests pass the virtual one from `turnwise/testing`. */
export interface Clock {
  now(): number
  /** Milliseconds that count only the time that passes, whatever the clock is set to. Timers go by these. */
  elapsed(): number
  /** Calls back after a delay, unless the returned function is called. A `background` timer keeps no process alive. */
  after(delayMs: number, callback: () => void, options?: { background?: boolean }): () => void
  /** Calls back once whatever is ready to run has run. */
  defer(callback: () => void): void
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1

export const systemClock: Clock = {
  now: () => Date.now(),
  elapsed: () => performance.now(),
  after(delayMs, callback, options) {
    let timer: NodeJS.Timeout
    function wait(leftMs: number): void {
      timer =
        leftMs > LONGEST_TIMER_MS
          ? setTimeout(wait, LONGEST_TIMER_MS, leftMs - LONGEST_TIMER_MS)
          : setTimeout(callback, leftMs)
      if (options?.background) timer.unref()
    }
    wait(Math.max(0, delayMs))
    return () => clearTimeout(timer)
  },
  defer(callback) {
    setImmediate(callback)
  },
}

/** Resolves once all that is already under way in this turn of the event loop has run. */
export const deferred = (clock: Clock): Promise<void> => new Promise((resolve) => clock.defer(resolve))

/** The promise's value, or a rejection if it takes longer than the limit. */
export function withinTime<Value>(clock: Clock, limitMs: number, promise: PromiseLike<Value>): Promise<Value> {
  return new Promise((resolve, reject) => {
    const cancel = clock.after(limitMs, () => reject(new Error(`it took over ${limitMs / 1000} s`)))
    Promise.resolve(promise).then(resolve, reject).finally(cancel)
  })
}

/** A time limit that doesn't count the time for which it is paused. */
export class TimeLimit {
  readonly #clock: Clock
  readonly #onExpiry: () => void
  #leftMs: number
  #running: { sinceMs: number; cancel: () => void } | undefined

  constructor(clock: Clock, limitMs: number, onExpiry: () => void) {
    this.#clock = clock
    this.#leftMs = limitMs
    this.#onExpiry = onExpiry
  }

  resume(): void {
    this.#running ??= { sinceMs: this.#clock.elapsed(), cancel: this.#clock.after(this.#leftMs, this.#onExpiry) }
  }

  pause(): void {
    if (!this.#running) return
    this.#running.cancel()
    this.#leftMs -= this.#clock.elapsed() - this.#running.sinceMs
    this.#running = undefined
  }
}

/** Runs a task again and again, with a pause after each run, until the returned function is called. It must not reject. */
export function repeat(
  clock: Clock,
  pauseMs: number,
  task: () => Promise<void>,
  options?: { background?: boolean },
): () => void {
  let cancel: (() => void) | undefined
  function schedule(): void {
    cancel = clock.after(
      pauseMs,
      () => {
        void task().then(() => cancel && schedule())
      },
      options,
    )
  }
  schedule()
  return () => {
    cancel?.()
    cancel = undefined
  }
}

/** Resolves after the delay, or as soon as the signal aborts. */
export function sleep(
  clock: Clock,
  delayMs: number,
  signal: AbortSignal,
  options?: { background: true },
): Promise<void> {
  return new Promise((resolve) => {
    if (signal.aborted) return resolve()
    const end = (): void => {
      cancel()
      signal.removeEventListener('abort', end)
      resolve()
    }
    const cancel = clock.after(delayMs, end, options)
    signal.addEventListener('abort', end)
  })
}
