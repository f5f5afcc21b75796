import { toIso } from '../core/time.ts'
import type { Clock } from './clock.ts'
import type { Logger } from './log.ts'

/** A fault outside any one turn that an operator should know of, such as a full disk or a revoked credential. */
export interface Problem {
  key: string
  message: string
  since: string
}

/** The faults that last. Each is logged when it begins and when it ends, not each time that it recurs. */
export class Problems {
  readonly #current = new Map<string, Problem>()
  readonly #clock: Clock
  readonly #log: Logger

  constructor(clock: Clock, log: Logger) {
    this.#clock = clock
    this.#log = log
  }

  set(key: string, message: string | null): void {
    if (message === null) {
      if (this.#current.delete(key)) this.#log.info({ problem: key }, 'The problem is over.')
    } else if (this.#current.get(key)?.message !== message) {
      this.#current.set(key, { key, message, since: toIso(this.#clock.now()) })
      this.#log.error({ problem: key }, message)
    }
  }

  list(): Problem[] {
    return [...this.#current.values()]
  }
}
