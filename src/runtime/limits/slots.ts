import { AsyncResource } from 'node:async_hooks'

/** Bounds how many things run at once. They get their turn in the order that they asked, which is fair across sessions. */
export class Slots {
  readonly #size: number
  #free: number
  readonly #waiting = new Set<{ count: number; begin(): void }>()

  constructor(size: number) {
    this.#size = size
    this.#free = size
  }

  get waiting(): number {
    return this.#waiting.size
  }

  get isUnused(): boolean {
    return this.#free === this.#size
  }

  /** Calls `start` once there are `wanted` slots, or all are free. The returned function gives them back, or leaves the line. */
  take(start: () => void, wanted = 1): () => void {
    const count = Math.min(wanted, this.#size)
    let isHeld = false
    let task = start
    const waiter = {
      count,
      begin(): void {
        isHeld = true
        queueMicrotask(task)
      },
    }
    this.#waiting.add(waiter)
    this.#admit()
    // It would otherwise run in the async context of whoever makes room for it.
    if (!isHeld) task = AsyncResource.bind(start)
    return () => {
      this.#waiting.delete(waiter)
      if (isHeld) this.#free += count
      isHeld = false
      this.#admit()
    }
  }

  #admit(): void {
    for (const waiter of this.#waiting) {
      if (waiter.count > this.#free) return
      this.#free -= waiter.count
      this.#waiting.delete(waiter)
      waiter.begin()
    }
  }
}
