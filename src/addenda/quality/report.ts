export interface QualityCounts {
  replies: number
  withAddenda: number
  /** Replies that break the format. */
  violations: number
  useful: number
  notUseful: number
}

export interface QualityFigures extends QualityCounts {
  /** The share of replies that carry an addendum; null without replies. */
  rate: number | null
  /** The share of rated addenda that were useful; null without ratings. */
  usefulShare: number | null
}

export interface Advice {
  /** Which way the thresholds should move. `wait` means that there are too few replies to say. */
  direction: 'raise' | 'lower' | 'keep' | 'wait'
  text: string
}

export interface BrokenRule {
  rule: string
  message: string
  replies: number
}

export interface QualityReport {
  /** One for each UTC day, oldest first. */
  days: (QualityFigures & { day: string })[]
  total: QualityFigures
  /** The rules of the format behind the violations, the most often broken first. */
  brokenRules: BrokenRule[]
  targets: typeof TARGETS
  advice: Advice
  /** The thresholds in force, with `offset` added. */
  thresholds: { first: number; bestForSecond: number; second: number; redundancy: number }
  autoTune: boolean
  offset: number
}

export const TARGETS = { minRate: 0.15, maxRate: 0.35, minUsefulShare: 0.7, violations: 0 }

const ENOUGH_REPLIES = 40
const ENOUGH_RATINGS = 10

export function figuresOf(parts: readonly Partial<QualityCounts>[]): QualityFigures {
  const sum = (name: keyof QualityCounts): number => parts.reduce((total, part) => total + (part[name] ?? 0), 0)
  const [replies, withAddenda, useful, notUseful] = [
    sum('replies'),
    sum('withAddenda'),
    sum('useful'),
    sum('notUseful'),
  ]
  return {
    replies,
    withAddenda,
    violations: sum('violations'),
    useful,
    notUseful,
    rate: replies > 0 ? withAddenda / replies : null,
    usefulShare: useful + notUseful > 0 ? useful / (useful + notUseful) : null,
  }
}

/** Usefulness comes first: addenda that miss are made rarer, even if they are rare already. */
export function adviceFor({ replies, rate, useful, notUseful, usefulShare }: QualityFigures): Advice {
  if (useful + notUseful >= ENOUGH_RATINGS && (usefulShare ?? 1) <= TARGETS.minUsefulShare) {
    return { direction: 'raise', text: 'Too few addenda are useful. Raise the thresholds.' }
  }
  if (rate === null || replies < ENOUGH_REPLIES) {
    return { direction: 'wait', text: `There are too few replies to judge by. It takes ${ENOUGH_REPLIES}.` }
  }
  if (rate > TARGETS.maxRate) {
    return { direction: 'raise', text: 'Too many replies carry an addendum. Raise the thresholds.' }
  }
  if (rate < TARGETS.minRate) {
    return {
      direction: 'lower',
      text: 'Few replies carry an addendum. Without a model only due notes do. With one, lower the thresholds if open things are missed.',
    }
  }
  const finding =
    useful + notUseful < ENOUGH_RATINGS
      ? `The rate is on target, and it takes ${ENOUGH_RATINGS} ratings to judge usefulness.`
      : 'The rate and the useful share are on target.'
  return { direction: 'keep', text: `${finding} Leave the thresholds as they are.` }
}
