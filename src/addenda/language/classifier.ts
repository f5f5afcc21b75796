import { logistic } from '../../judges/pause/model.ts'

/** The kinds of open matter that the classifier tells apart. */
export const LEARNT_KINDS = ['task', 'occasion', 'waiting', 'project', 'problem', 'health', 'feeling'] as const
export type LearntKind = (typeof LEARNT_KINDS)[number]

/** For each feature, its weight in the log odds of open, of over, and of each kind. Missing weights are zero. */
export type Weights = Readonly<Record<string, readonly number[]>>

/** From this probability on, a finding is more likely right than wrong. */
export const LIKELY = 0.5

export interface Verdict {
  /** The probability that the sentence names a matter that will still be open in a day. */
  open: number
  /** The probability that it says that a matter is over. */
  over: number
  /** What the matter is, if it is open. */
  kind: LearntKind
  /** That kind's share of the probability of all kinds. */
  kindShare: number
}

export function classify(weights: Weights, features: Iterable<string>): Verdict {
  const rows = [...features].filter((feature) => Object.hasOwn(weights, feature)).map((feature) => weights[feature])
  const sumOf = (column: number): number => rows.reduce((sum, row) => sum + (row?.[column] ?? 0), 0)
  const kinds = LEARNT_KINDS.map((_, index) => logistic(sumOf(2 + index)))
  const best = Math.max(...kinds)
  return {
    open: logistic(sumOf(0)),
    over: logistic(sumOf(1)),
    kind: LEARNT_KINDS[kinds.indexOf(best)] ?? 'task',
    kindShare: best / kinds.reduce((sum, probability) => sum + probability),
  }
}
