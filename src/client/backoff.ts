const FIRST_DELAY_MS = 250
const LONGEST_DELAY_MS = 4000

/** Resolves after the time, or as soon as the signal is aborted. */
export function sleep(ms: number, signal?: AbortSignal): Promise<void> {
  return new Promise((resolve) => {
    if (signal?.aborted) return resolve()
    const timer = setTimeout(wake, ms)
    function wake(): void {
      clearTimeout(timer)
      signal?.removeEventListener('abort', wake)
      resolve()
    }
    signal?.addEventListener('abort', wake)
  })
}

/** Growing pauses between attempts. They are jittered, so that clients don't all return to a restarted server at once. */
export class Backoff {
  #delayMs = FIRST_DELAY_MS

  wait(signal?: AbortSignal): Promise<void> {
    const delayMs = this.#delayMs * (0.5 + Math.random() / 2)
    this.#delayMs = Math.min(this.#delayMs * 2, LONGEST_DELAY_MS)
    return sleep(delayMs, signal)
  }

  reset(): void {
    this.#delayMs = FIRST_DELAY_MS
  }
}
