/** A server that can answer both at once has begun the reply by then. */
const PATIENCE_MS = 2000
/** After that the summary is let finish, or a person who never pauses would never get one. */
const MOST_TIMES_GIVING_WAY = 3

/** On a server that answers one request at a time, a summary gives way to a reply that is waiting behind it. */
export class ReplyPriority {
  readonly #replies = new Set<Promise<unknown>>()
  readonly #summaries = new Set<AbortController>()

  get hasReply(): boolean {
    return this.#replies.size > 0
  }

  /** `ask` calls `begun` once the model has said anything. */
  async forReply<Value>(ask: (begun: () => void) => Promise<Value>): Promise<Value> {
    const patience = setTimeout(() => {
      for (const summary of this.#summaries) summary.abort()
    }, PATIENCE_MS)
    const reply = ask(() => clearTimeout(patience))
    this.#replies.add(reply)
    try {
      return await reply
    } finally {
      clearTimeout(patience)
      this.#replies.delete(reply)
    }
  }

  /** `ask` is called again, after the replies, if its signal was aborted to give way. */
  async forSummary<Value>(signal: AbortSignal, ask: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    for (let times = 0; times < MOST_TIMES_GIVING_WAY; times++) {
      const givingWay = new AbortController()
      this.#summaries.add(givingWay)
      try {
        return await ask(AbortSignal.any([signal, givingWay.signal]))
      } catch (error) {
        if (!givingWay.signal.aborted) throw error
      } finally {
        this.#summaries.delete(givingWay)
      }
      await Promise.allSettled(this.#replies)
    }
    return ask(signal)
  }
}
