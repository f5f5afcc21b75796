import { AsyncLocalStorage } from 'node:async_hooks'
import type { Json } from '../../core/vocabulary.ts'

/** One value of an adapter's state. A claim is how adapters drop a redelivery. */
export type StateItem = { key: string; value: Json; expiresMs?: number; isClaim?: true }

/** What an adapter does with one webhook request, which may outlast its `handleWebhook`. */
export class Delivery {
  /** Changes to the adapter's state, which are kept back until the messages are committed. Null deletes. */
  readonly writes = new Map<string, StateItem | null>()
  /** The accounts of senders who were turned away. */
  readonly strangers = new Set<string>()
  readonly #tasks = new Set<Promise<void>>()
  isOver = false
  /** Whether something that we had to store was not stored, whatever the adapter made of that. */
  hasFailed = false

  /** A task of the adapter's own may fail, as a typing sign can, without the request having to come again. */
  waitFor(task: Promise<unknown>, isOurs: boolean): void {
    const settled: Promise<void> = Promise.resolve(task)
      .catch(() => {
        this.hasFailed ||= isOurs
      })
      .then(() => void this.#tasks.delete(settled))
    this.#tasks.add(settled)
  }

  /** A task may start others. */
  async settled(): Promise<void> {
    while (this.#tasks.size > 0) await Promise.all(this.#tasks)
  }
}

/** Finds the delivery that a call belongs to, since adapters don't always pass their options on. */
export class Deliveries {
  readonly #storage = new AsyncLocalStorage<Delivery>()

  get current(): Delivery | undefined {
    const delivery = this.#storage.getStore()
    return delivery?.isOver ? undefined : delivery
  }

  run<Value>(delivery: Delivery, work: () => Value): Value {
    return this.#storage.run(delivery, work)
  }
}
