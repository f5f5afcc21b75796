import { type Features, featuresOf } from '../../src/judges/pause/features.ts'
import { gapInBurst } from '../../src/judges/pause/pace.ts'
import type { Chat } from './data.ts'

export interface Example {
  features: Features
  /** Until the next message of its burst. Undefined for the last one. */
  gapMs: number | undefined
}

export interface Outcome {
  /** The share of gaps that were longer than the window before them. */
  split: number
  /** The mean window after the last message of a burst. */
  waitMs: number
}

export function examplesOf(chats: readonly Chat[]): Example[] {
  return chats.flatMap(({ messages }) =>
    messages.map((message, index) => ({
      features: featuresOf(messages.slice(0, index + 1), message),
      gapMs: gapInBurst(message, messages[index + 1]),
    })),
  )
}

export function outcomeOf(examples: readonly Example[], windowMs: (example: Example) => number): Outcome {
  const splits: number[] = []
  const waits: number[] = []
  for (const example of examples) {
    const { gapMs } = example
    if (gapMs === undefined) waits.push(windowMs(example))
    else splits.push(Number(gapMs > windowMs(example)))
  }
  return { split: mean(splits), waitMs: mean(waits) }
}

/** The shortest fixed window that splits no more than this share of gaps. */
function timerMs(examples: readonly Example[], split: number): number {
  const gaps = examples.flatMap(({ gapMs }) => gapMs ?? []).sort((a, b) => a - b)
  return gaps[Math.max(0, Math.round((1 - split) * gaps.length) - 1)] ?? Number.NaN
}

/** The wait as a share of a plain timer's that splits as many gaps. */
export const scoreOf = (examples: readonly Example[], { split, waitMs }: Outcome): number =>
  waitMs / timerMs(examples, split)

const mean = (values: readonly number[]): number => values.reduce((sum, value) => sum + value, 0) / values.length
