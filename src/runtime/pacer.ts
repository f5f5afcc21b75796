import type { Clock } from './clock.ts'

/** Lets large work go on one piece for each turn of the event loop, so that a stop never waits behind much of it. */
export class Pacer {
  readonly #clock: Clock
  readonly #waiting: (() => void)[] = []

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Resolves when the caller may do its next piece. */
  turn(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#waiting.push(resolve) === 1) this.#clock.defer(() => this.#next())
    })
  }

  #next(): void {
    this.#waiting.shift()?.()
    if (this.#waiting.length > 0) this.#clock.defer(() => this.#next())
  }
}
