/** Bounds how many things run at once. They get their turn in the order that they asked, which is fair across sessions. */
export class Slots {
  #free: number
  readonly #waiting = new Set<() => void>()

  constructor(size: number) {
    this.#free = size
  }

  get waiting(): number {
    return this.#waiting.size
  }

  /** Calls `start` once there is a slot. The returned function gives the slot back, or leaves the line. */
  take(start: () => void): () => void {
    let isHeld = false
    const begin = (): void => {
      isHeld = true
      queueMicrotask(start)
    }
    if (this.#free > 0) {
      this.#free--
      begin()
    } else this.#waiting.add(begin)

    return () => {
      this.#waiting.delete(begin)
      if (!isHeld) return
      isHeld = false
      const [next] = this.#waiting
      if (next) {
        this.#waiting.delete(next)
        next()
      } else this.#free++
    }
  }
}
