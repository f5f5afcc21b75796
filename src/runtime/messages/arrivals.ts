import type { StopFinding } from '../../core/vocabulary.ts'
import type { Judgement, TimedText } from '../agent/judges.ts'

/** What a session keeps in memory about commands and messages on their way to a decision. */
export class Arrivals {
  /** What the stop judge is still thinking about, by message id. */
  readonly screenings = new Map<string, PromiseLike<Judgement<StopFinding>>>()
  /** The latest messages, once the pause judge has needed them. */
  recentMessages: TimedText[] | undefined
  #line: Promise<unknown> = Promise.resolve()

  /** Runs tasks one after another, so that a command that must first look something up is not overtaken. */
  inOrder<Value>(task: () => Value | Promise<Value>): Promise<Value> {
    const result = this.#line.then(task)
    this.#line = result.catch(() => {})
    return result
  }
}
