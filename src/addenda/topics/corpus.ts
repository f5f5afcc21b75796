/** The words of the window's utterances, which say how rare a word is in this conversation. */
export class Corpus {
  readonly #documents: { turn: number; words: string[] }[] = []
  readonly #documentsWith = new Map<string, number>()

  add(turn: number, content: readonly string[]): void {
    const words = [...new Set(content)]
    this.#documents.push({ turn, words })
    for (const word of words) this.#count(word, 1)
  }

  forgetBefore(turn: number): void {
    while ((this.#documents[0]?.turn ?? turn) < turn) {
      for (const word of this.#documents.shift()?.words ?? []) this.#count(word, -1)
    }
  }

  /** The cosine of two texts' TF-IDF vectors. */
  similarity(a: readonly string[], b: readonly string[]): number {
    const words = [...new Set([...a, ...b])]
    const vectorOf = (text: readonly string[]): number[] => {
      const groups = Map.groupBy(text, (word) => word)
      return words.map((word) => (groups.get(word)?.length ?? 0) * this.#rarity(word))
    }
    return cosine(vectorOf(a), vectorOf(b))
  }

  #rarity(word: string): number {
    return 1 + Math.log((1 + this.#documents.length) / (1 + (this.#documentsWith.get(word) ?? 0)))
  }

  #count(word: string, change: number): void {
    const count = (this.#documentsWith.get(word) ?? 0) + change
    if (count > 0) this.#documentsWith.set(word, count)
    else this.#documentsWith.delete(word)
  }
}

/** From 0 to 1: texts that point apart are merely unalike. */
export function cosine(a: readonly number[], b: readonly number[]): number {
  const dot = (x: readonly number[], y: readonly number[]): number =>
    x.reduce((sum, value, index) => sum + value * (y[index] ?? 0), 0)
  return Math.min(1, Math.max(0, dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0))
}
