import type { Clock } from '../clock.ts'

/** Lets large work go on one piece at a time, with the event loop's turn between, so that a stop never waits behind much of it. */
export class Pacer {
  readonly #clock: Clock
  readonly #waiting: (() => void)[] = []

  constructor(clock: Clock) {
    this.#clock = clock
  }

  /** Resolves when the caller may do its next piece. */
  turn(): Promise<void> {
    return new Promise((resolve) => {
      if (this.#waiting.push(resolve) === 1) this.#schedule()
    })
  }

  /** One turn of the loop is left out, for the commit that the last piece may have asked for. */
  #schedule(): void {
    const next = (): void => {
      this.#waiting.shift()?.()
      if (this.#waiting.length > 0) this.#schedule()
    }
    this.#clock.defer(() => this.#clock.defer(next))
  }
}
