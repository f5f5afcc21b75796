import type { Features } from './features.ts'
import { LONGEST_GAP_MS } from './pace.ts'

export interface PauseModel {
  /** How many seconds of waiting after a last message it is worth to keep one burst whole. */
  patienceSeconds: number
  /** How widely the gaps scatter around the expected one. */
  spread: number
  /** For each feature: its weight in the log odds that more is coming, and in the log of the seconds until it does. */
  weights: Record<string, readonly number[]>
}

const SHORTEST_SECONDS = 2
const LONGEST_SECONDS = 20

export const logistic = (value: number): number => 1 / (1 + Math.exp(-value))

/** The share of a burst's gaps that are no longer than `seconds`. They follow a log-logistic curve, cut off where a burst ends. */
export function shareWithin(seconds: number, logSeconds: number, spread: number): number {
  const below = (limit: number): number => logistic((Math.log(limit) - logSeconds) / spread)
  return below(seconds) / below(LONGEST_GAP_MS / 1000)
}

/** The window that costs least: the wait if this was the last message, against the split if it was not. */
export function bestWindowMs({ patienceSeconds, spread, weights }: PauseModel, features: Features): number {
  let logOdds = 0
  let logSeconds = 0
  for (const [name, value] of features) {
    const [more = 0, gap = 0] = weights[name] ?? []
    logOdds += more * value
    logSeconds += gap * value
  }
  const worth = patienceSeconds * Math.exp(logOdds)
  let best = { seconds: SHORTEST_SECONDS, cost: Number.POSITIVE_INFINITY }
  for (let seconds = SHORTEST_SECONDS; seconds <= LONGEST_SECONDS; seconds++) {
    const cost = seconds - worth * shareWithin(seconds, logSeconds, spread)
    if (cost < best.cost) best = { seconds, cost }
  }
  return best.seconds * 1000
}
