import type { Relation, StopFinding } from '../core/vocabulary.ts'
import type { TimedText } from '../runtime/agent/judges.ts'
import { featuresOf } from './pause/features.ts'
import { bestWindowMs } from './pause/model.ts'
import pauseModel from './pause/pause.weights.json' with { type: 'json' }
import { readRelation } from './relation/judge.ts'
import { readStop } from './stop/judge.ts'

/** Whether a message stops the work in hand. A `redirect` is a stop that has more to say to the agent. */
export const judgeStop = (text: string): StopFinding => readStop(text).finding

/** How a reply bears on a planned action. Doubt is a `change`. The messages of a batch are a line each. */
export const judgeRelation = (plan: string, reply: string): Relation => readRelation(plan, reply).finding

/** Milliseconds to wait for more after the last message, from 2,000 to 20,000. Oldest first, with `at` in milliseconds. */
export function judgePause(messages: readonly TimedText[]): number {
  return bestWindowMs(pauseModel, featuresOf(messages, messages.at(-1) ?? { at: 0, author: '', text: '' }))
}
