import { logistic } from '../../judges/pause/model.ts'

/** The kinds of open matter that the classifier tells apart. */
export const LEARNT_KINDS = ['task', 'occasion', 'waiting', 'project', 'problem', 'health', 'feeling'] as const
export type LearntKind = (typeof LEARNT_KINDS)[number]

/** For each question, the weight of each feature in the log odds of a yes. */
export type Weights = Record<'open' | 'over' | LearntKind, Record<string, number>>

export interface Verdict {
  /** The probability that the sentence names a matter that will still be open in a day. */
  open: number
  /** The probability that it says that a matter is over. */
  over: number
  /** What the matter is, if it is open. */
  kind: LearntKind
}

export function classify(weights: Weights, features: ReadonlySet<string>): Verdict {
  const probabilityOf = (question: keyof Weights): number => {
    let sum = 0
    for (const feature of features) sum += Object.hasOwn(weights[question], feature) ? (weights[question][feature] ?? 0) : 0
    return logistic(sum)
  }
  const kinds = LEARNT_KINDS.map(probabilityOf)
  return {
    open: probabilityOf('open'),
    over: probabilityOf('over'),
    kind: LEARNT_KINDS[kinds.indexOf(Math.max(...kinds))] ?? 'task',
  }
}
