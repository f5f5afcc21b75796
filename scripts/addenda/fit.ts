import { LEARNT_KINDS, type Weights } from '../../src/addenda/language/classifier.ts'
import { featuresOf } from '../../src/addenda/language/features.ts'
import { tag } from '../../src/addenda/language/tagger.ts'
import { logistic } from '../../src/judges/pause/model.ts'
import { descend } from '../descend.ts'
import type { Labelled } from './corpus.ts'

export interface Example {
  label: string
  features: Map<string, number>
}

/** A feature seen less often says more about one sentence than about English. */
const LEAST_SIGHTINGS = 4
const SHRINKAGE = 4
const LEAST_WEIGHT = 0.06

export const exampleOf = ({ text, label }: Labelled): Example => ({
  label,
  features: new Map([...featuresOf(tag(text))].map((name) => [name, 1])),
})

const isOpen = ({ label }: Example): boolean => LEARNT_KINDS.some((kind) => kind === label)

function fitOne(examples: readonly Example[], holds: (example: Example) => boolean): Map<string, number> {
  const sightings = Map.groupBy(
    examples.flatMap(({ features }) => [...features.keys()]),
    (name) => name,
  )
  const names = [...sightings].flatMap(([name, all]) => (all.length >= LEAST_SIGHTINGS ? [name] : [])).sort()
  const weights = descend(examples, {
    names,
    slope: (sum, example) => logistic(sum) - Number(holds(example)),
    shrinkageOf: (name) => (name === 'always' ? 0 : SHRINKAGE),
  })
  const rounded = names.map((name, index): [string, number] => [name, Number(weights[index]?.toFixed(2))])
  return new Map(rounded.filter(([, weight]) => Math.abs(weight) >= LEAST_WEIGHT))
}

export function fit(examples: readonly Example[]): Weights {
  const open = examples.filter(isOpen)
  const columns = [
    fitOne(examples, isOpen),
    fitOne(examples, ({ label }) => label === 'done'),
    ...LEARNT_KINDS.map((kind) => fitOne(open, ({ label }) => label === kind)),
  ]
  const rowOf = (name: string): number[] => {
    const row = columns.map((column) => column.get(name) ?? 0)
    return row.slice(0, row.findLastIndex(Boolean) + 1)
  }
  const names = [...new Set(columns.flatMap((column) => [...column.keys()]))].sort()
  return Object.fromEntries(names.map((name) => [name, rowOf(name)]))
}
