export interface Descent<Example> {
  /** The features that get a weight. */
  names: readonly string[]
  /** How an example's loss grows with the weighted sum of its features. */
  slope(sum: number, example: Example): number
  /** How hard a feature's weight is drawn to zero. */
  shrinkageOf(name: string): number
}

const ROUNDS = 200
const STEP = 0.3

/** The weights of a linear model, by gradient descent with AdaGrad's steps over all the examples each round. */
export function descend<Example extends { features: ReadonlyMap<string, number> }>(
  examples: readonly Example[],
  { names, slope, shrinkageOf }: Descent<Example>,
): number[] {
  const cells = new Map(
    names.map((name) => [name, { weight: 0, gradient: 0, squares: 1e-9, shrinkage: shrinkageOf(name) }]),
  )
  const rows = examples.map((example) => ({
    example,
    terms: [...example.features].flatMap(([name, value]) => {
      const cell = cells.get(name)
      return cell && value !== 0 ? [{ cell, value }] : []
    }),
  }))
  for (let round = 0; round < ROUNDS; round++) {
    for (const cell of cells.values()) cell.gradient = cell.shrinkage * cell.weight
    for (const { example, terms } of rows) {
      let sum = 0
      for (const term of terms) sum += term.cell.weight * term.value
      const error = slope(sum, example)
      for (const term of terms) term.cell.gradient += error * term.value
    }
    for (const cell of cells.values()) {
      cell.squares += cell.gradient ** 2
      cell.weight -= (STEP * cell.gradient) / Math.sqrt(cell.squares)
    }
  }
  return [...cells.values()].map(({ weight }) => weight)
}
