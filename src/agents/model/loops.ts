import type { HistoryEntry, HistoryReply } from '../../view/history.ts'

const MOST_INVALID_STEPS = 3
/** Waiting for something by asking again is no loop, so this leaves room for a few. */
const MOST_SAME_STEPS = 5

export const STUCK =
  '[Your calls are getting nowhere, so you have no tools for now. Tell the person, in words, what you tried and what went wrong, and answer them as far as you can.]'

/**
 * Whether the latest steps, with no word from a person between them, made only calls that could not run, or all made
 * the same calls with the same results. A small model goes on like that until the turn's limit of steps.
 */
export function isStuck(history: readonly HistoryEntry[]): boolean {
  const steps = history.slice(history.findLastIndex((entry) => entry.type !== 'reply' || entry.retried) + 1)
  const lastSteps = (count: number): HistoryReply[] =>
    steps.length < count ? [] : steps.slice(-count).filter((entry) => entry.type === 'reply')
  const invalid = lastSteps(MOST_INVALID_STEPS).filter(
    ({ actions }) => actions.length > 0 && actions.every((action) => action.invalid),
  )
  const outcomes = lastSteps(MOST_SAME_STEPS).map(({ actions }) =>
    JSON.stringify(actions.map(({ tool, args, state, output, reason }) => [tool, args, state, output, reason])),
  )
  return invalid.length === MOST_INVALID_STEPS || new Set(outcomes).size === 1
}
