/** Repeatable chance. Each part of a run rolls dice of its own, so that a change in one leaves the others' rolls alone. */
export class Dice {
  #state: number

  constructor(seed: number, stream: number) {
    this.#state = Math.imul(seed + 1, 0x9e3779b1) ^ Math.imul(stream + 1, 0x85ebca6b)
  }

  /** 32 random bits, by SplitMix. */
  readonly bits = (): number => {
    this.#state = (this.#state + 0x9e3779b9) | 0
    let mixed = Math.imul(this.#state ^ (this.#state >>> 16), 0x21f0aaad)
    mixed = Math.imul(mixed ^ (mixed >>> 15), 0x735a2d97)
    return (mixed ^ (mixed >>> 15)) >>> 0
  }

  below(bound: number): number {
    return this.bits() % bound
  }

  chance(probability: number): boolean {
    return this.bits() < probability * 2 ** 32
  }

  pick<const Item>(items: readonly Item[]): Item {
    return items[this.below(items.length)] as Item
  }

  weighted<Key extends string>(weights: Record<Key, number>): Key {
    let sum = 0
    for (const key in weights) sum += weights[key]
    let roll = this.below(sum)
    for (const key in weights) {
      roll -= weights[key]
      if (roll < 0) return key
    }
    throw new RangeError('Every weight is zero.')
  }

  /** The weights with some switched off and some tripled: bugs hide in runs that do much of a few things. */
  skewed<Key extends string>(weights: Record<Key, number>, always: NoInfer<Key>): Record<Key, number> {
    const entries = Object.entries<number>(weights).map(([key, weight]) => [
      key,
      key === always ? weight : weight * this.pick([0, 1, 1, 3]),
    ])
    return Object.fromEntries(entries)
  }
}
