import { type Logger, traceOf } from '../log.ts'

export type Duty = (signal: AbortSignal) => unknown

/** Jobs that exactly one process does for the whole store, such as polling a channel. */
export class Duties {
  readonly #log: Logger
  readonly #duties = new Map<string, Duty>()
  readonly #running = new Map<string, AbortController>()
  readonly #isAlone: boolean

  /** A process that is alone with its store does every duty from the start. */
  constructor(log: Logger, isAlone: boolean) {
    this.#log = log
    this.#isAlone = isAlone
  }

  get names(): string[] {
    return [...this.#duties.keys()]
  }

  add(name: string, duty: Duty): void {
    this.#duties.set(name, duty)
    if (this.#isAlone) this.hold(this.names)
  }

  /** Does these duties, and no others. */
  hold(names: readonly string[]): void {
    for (const [name, duty] of this.#duties) {
      const running = this.#running.get(name)
      if (running && !names.includes(name)) {
        this.#running.delete(name)
        running.abort()
      } else if (!running && names.includes(name)) void this.#run(name, duty)
    }
  }

  async #run(name: string, duty: Duty): Promise<void> {
    const controller = new AbortController()
    this.#running.set(name, controller)
    try {
      await duty(controller.signal)
    } catch (error) {
      if (!controller.signal.aborted) this.#log.error({ duty: name, ...traceOf(error) }, 'A duty failed.')
    }
  }
}
