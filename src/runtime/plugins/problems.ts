import { toIso } from '../../core/time.ts'
import type { Clock } from '../clock.ts'
import type { Logger } from '../log.ts'

/** A fault outside any one turn that an operator should know of, such as a full disk or a revoked credential. */
export interface Problem {
  key: string
  message: string
  since: string
}

const PASSING_MS = 10 * 60_000

/** The faults that last. Each is logged when it begins and when it ends, not each time that it recurs. */
export class Problems {
  readonly #current = new Map<string, Problem>()
  readonly #cancelClearing = new Map<string, () => void>()
  readonly #clock: Clock
  readonly #log: Logger

  constructor(clock: Clock, log: Logger) {
    this.#clock = clock
    this.#log = log
  }

  set(key: string, message: string | null, level: 'error' | 'warn' = 'error'): void {
    if (message === null) {
      if (this.#current.delete(key)) this.#log.info({ problem: key }, 'The problem is over.')
    } else if (this.#current.get(key)?.message !== message) {
      this.#current.set(key, { key, message, since: toIso(this.#clock.now()) })
      this.#log[level]({ problem: key }, message)
    }
  }

  /** Shows a fault that is over for a while. It is not logged, so it may quote an error's message. */
  showPassing(key: string, message: string): void {
    this.#current.set(key, { key, message, since: toIso(this.#clock.now()) })
    this.#cancelClearing.get(key)?.()
    const clear = (): void => void this.#current.delete(key)
    this.#cancelClearing.set(key, this.#clock.after(PASSING_MS, clear, { background: true }))
  }

  list(): Problem[] {
    return [...this.#current.values()]
  }
}
