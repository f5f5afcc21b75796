import { isDeepStrictEqual } from 'node:util'
import type { HistoryEntry, HistoryReply } from '../../../view/history.ts'

const MOST_INVALID_STEPS = 3
/** Waiting for something by asking again is no loop, so this leaves room for a few. */
const MOST_REPEATED_STEPS = 4

export const STUCK =
  '[Your calls are getting nowhere, so you have no tools for now. Tell the person, in words, what you tried and what went wrong, and answer them as far as you can.]'

/**
 * Whether the latest steps, with no word from a person or answer to one between them, made only calls that could not run, or only
 * repeated earlier steps with the same results. A small model goes on like that until the turn's limit of steps.
 */
export function isStuck(history: readonly HistoryEntry[]): boolean {
  const steps = history
    .slice(history.findLastIndex(endsRun) + 1)
    .filter((entry): entry is HistoryReply => entry.type === 'reply' && entry.actions.length > 0)
  const invalid = steps.slice(-MOST_INVALID_STEPS).filter(({ actions }) => actions.every((action) => action.invalid))
  const repeated = steps
    .slice(-MOST_REPEATED_STEPS)
    .filter((step) => steps.find((other) => isSameStep(step, other)) !== step)
  return invalid.length === MOST_INVALID_STEPS || repeated.length === MOST_REPEATED_STEPS
}

/** A step can follow an answer in words, when an operator has decided on a call from before it. */
const endsRun = (entry: HistoryEntry): boolean =>
  entry.type !== 'reply' || entry.retried === true || (entry.state === 'done' && entry.actions.length === 0)

function isSameStep(one: HistoryReply, other: HistoryReply): boolean {
  const outcomeOf = ({ actions }: HistoryReply): unknown =>
    actions.map(({ tool, args, state, output, reason }) => [tool, args, state, output, reason])
  return isDeepStrictEqual(outcomeOf(one), outcomeOf(other))
}
