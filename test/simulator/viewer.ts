import type { Runtime, SessionView } from '../../src/index.ts'
import { reduceView } from './internals.ts'
import type { Person } from './people.ts'

/** Somebody who opens a session at some point and follows it live, deltas included, through every reconnection. */
export class Viewer {
  readonly reader: Person
  view: SessionView | undefined
  readonly #sessionId: string
  #connection: AbortController | undefined

  constructor(sessionId: string, reader: Person) {
    this.#sessionId = sessionId
    this.reader = reader
  }

  /** What they had seen is no longer in the store. */
  startOver(): void {
    this.#connection?.abort()
    this.view = undefined
  }

  async connect(runtime: Runtime): Promise<void> {
    this.#connection?.abort()
    this.#connection = new AbortController()
    const { signal } = this.#connection
    const opened = this.view ?? (await runtime.view(this.#sessionId, {}, this.reader))
    if (signal.aborted) return
    this.view = opened
    for await (const update of runtime.events(
      this.#sessionId,
      { after: opened.seq, deltas: true, signal },
      this.reader,
    )) {
      this.view = reduceView(this.view, [update])
    }
  }
}
