import type { Scores } from './extension/vocabulary.ts'

export interface Thresholds {
  first: number
  bestForSecond: number
  second: number
  redundancy: number
}

/** How much a topic is worth an addendum, from 0 to 1. */
export function utility({ recency, frequency, promise, emotion, action, redundancy }: Scores): number {
  const sum = 0.35 * recency + 0.25 * frequency + 0.2 * promise + 0.1 * emotion + 0.1 * action - 0.1 * redundancy
  // Rounded, so that a sum that is a threshold on paper is not a hair below it.
  return Math.min(1, Math.max(0, Math.round(sum * 1e12) / 1e12))
}

export const rounded = (score: number): number => Math.round(score * 1000) / 1000

interface Ranked {
  utility: number
  scores: Pick<Scores, 'redundancy'>
  isCheckIn: boolean
}

/** None, one or two of the candidates, in the order that they are shown. */
export function choose<Item extends Ranked>(candidates: readonly Item[], thresholds: Thresholds): Item[] {
  const [best, next] = candidates
    .filter(({ scores }) => scores.redundancy <= thresholds.redundancy)
    .sort((a, b) => Number(b.isCheckIn) - Number(a.isCheckIn) || b.utility - a.utility)
  if (!best || (!best.isCheckIn && best.utility < thresholds.first)) return []
  const earnsSecond = next && best.utility >= thresholds.bestForSecond && next.utility >= thresholds.second
  return next && (earnsSecond || next.isCheckIn) ? [best, next] : [best]
}

export const shifted = (thresholds: Thresholds, offset: number): Thresholds => ({
  first: rounded(thresholds.first + offset),
  bestForSecond: rounded(thresholds.bestForSecond + offset),
  second: rounded(thresholds.second + offset),
  redundancy: thresholds.redundancy,
})
