import { causeOf } from '../core/errors.ts'
import type { Usage } from '../core/vocabulary.ts'
import type { Consult } from '../runtime/agent/agent.ts'
import { ModelBusy, type Occasion } from '../runtime/agent/judges.ts'
import { withinTime } from '../runtime/clock.ts'

export interface AdviserConnection {
  consult: Consult
  /** Set if it answers one request at a time and also writes the agent's replies, so a question would wait behind one. */
  isBusyWhileReplying: boolean
}

/** A flood of doubtful messages must not become a flood of requests. */
const MOST_AT_ONCE = 8
/** The answer is one line, and the rest is room for a model that reasons first. */
const MOST_OUTPUT_TOKENS = 1000
const FIRST_REST_MS = 60_000
const LONGEST_REST_MS = 30 * 60_000

/** The model that gives second opinions. Messages wait for it, so one that fails or is late is left alone for a while. */
export class Adviser {
  readonly #connect: () => Promise<AdviserConnection>
  #connection: Promise<AdviserConnection> | undefined
  #asking = 0
  #rest: { untilMs: number; lengthMs: number; cause: string } | undefined

  constructor(connect: () => Promise<AdviserConnection>) {
    this.#connect = connect
  }

  /** Rejects, with a cause that a person can read, if there is no answer. */
  async ask(
    question: { instructions: string; prompt: string },
    { clock, limitMs, signal, isReplying, onUsage }: Occasion,
  ): Promise<string> {
    if (this.#rest && clock.elapsed() < this.#rest.untilMs)
      throw new Error(`the model is left alone after a fault (${this.#rest.cause})`)
    if (this.#asking >= MOST_AT_ONCE) throw new Error('the model has too many questions')
    const over = new AbortController()
    let usage: Usage | undefined
    const answer = async (): Promise<string> => {
      this.#connection ??= this.#connect()
      const { consult, isBusyWhileReplying } = await this.#connection
      if (isBusyWhileReplying && isReplying) throw new ModelBusy()
      // A reply goes first, since there is a local finding to fall back on.
      return consult({
        ...question,
        signal: AbortSignal.any([signal, over.signal]),
        canWait: true,
        unlessBusy: true,
        maxOutputTokens: MOST_OUTPUT_TOKENS,
        onUsage: (total) => {
          usage = total
        },
      })
    }
    let text: string
    this.#asking++
    try {
      text = await withinTime(clock, limitMs, answer())
    } catch (error) {
      if (!signal.aborted && !(error instanceof ModelBusy)) this.#startRest(clock.elapsed(), causeOf(error))
      throw error
    } finally {
      this.#asking--
      // A late question must leave the server's queue.
      over.abort()
      if (usage) onUsage?.(usage)
    }
    this.#rest = undefined
    return text
  }

  #startRest(nowMs: number, cause: string): void {
    // Questions that were asked together fail together, and count once.
    if (this.#rest && nowMs < this.#rest.untilMs) return
    const lengthMs = Math.min(this.#rest ? 2 * this.#rest.lengthMs : FIRST_REST_MS, LONGEST_REST_MS)
    this.#rest = { untilMs: nowMs + lengthMs, lengthMs, cause }
  }
}
