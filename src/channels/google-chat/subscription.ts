import { z } from 'zod'
import { sleep } from '../../runtime/clock.ts'
import type { ChannelContext } from '../channel.ts'
import { drainQueue, LOOK_AHEAD_EVERY_MS, takeInOrder } from '../toolkit/catching-up.ts'
import { ifSlow, KeyedQueue } from '../waiting.ts'
import { type Google, SCOPES } from './google.ts'
import { EARLY, type Hearing } from './hearing.ts'
import { type Interaction, readInteraction } from './payloads.ts'

const MOST_MESSAGES = 100
/** Pub/Sub holds an empty pull open for a while, and must be the one to end it. */
const PULL_TIME_MS = 3 * 60_000
const EMPTY_PAUSE_MS = 250
const MOST_PULLED_AHEAD = 10_000

const pulled = z.object({
  receivedMessages: z
    .array(
      z.object({ ackId: z.string(), message: z.object({ data: z.string().default(''), publishTime: z.string() }) }),
    )
    .default([]),
})

interface PulledEvent {
  ackId: string
  publishedMs: number
  /** Undefined if it is not an event of Chat. */
  interaction: Interaction | undefined
}

/** Pulls Chat's events from Pub/Sub. Each is acknowledged only after its commit. */
export class Subscription {
  readonly #url: string
  readonly #google: Google
  readonly #hearing: Hearing
  readonly #context: ChannelContext
  readonly #queue = new KeyedQueue()

  constructor(name: string, google: Google, hearing: Hearing, context: ChannelContext) {
    this.#url = subscriptionUrl(name)
    this.#google = google
    this.#hearing = hearing
    this.#context = context
  }

  async listen(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const events = await this.#pull(signal, { returnImmediately: false })
      await (events.length > 0 ? this.#take(events, signal) : sleep(this.#context.clock, EMPTY_PAUSE_MS, signal))
    }
  }

  /** Resolves once nothing is waiting, and what the listener has pulled is committed too. */
  drain(signal: AbortSignal): Promise<void> {
    return drainQueue(async () => {
      const events = await this.#pull(signal, { returnImmediately: true })
      await this.#take(events, signal)
      return events.length > 0
    })
  }

  async #pull(signal: AbortSignal, how: { returnImmediately: boolean }): Promise<PulledEvent[]> {
    const body = { maxMessages: MOST_MESSAGES, ...how }
    const call = { method: 'POST', body, signal, timeMs: PULL_TIME_MS } as const
    const answer = await this.#google.call(SCOPES.pull, `${this.#url}:pull`, call)
    return pulled.parse(answer).receivedMessages.map(({ ackId, message }) => ({
      ackId,
      publishedMs: Date.parse(message.publishTime),
      interaction: readInteraction(Buffer.from(message.data, 'base64').toString()),
    }))
  }

  /** Takes these events after those that were pulled earlier, and then any that were pulled ahead meanwhile. */
  #take(events: PulledEvent[], signal: AbortSignal): Promise<void> {
    const { clock } = this.#context
    const inTurn = this.#queue.run('', async () => {
      for (let batch = events; batch.length > 0; ) {
        const ahead: PulledEvent[] = []
        await ifSlow(clock, this.#takeBatch(batch, signal), (over) => this.#pullAhead(ahead, over, signal))
        batch = ahead
      }
    })
    return ifSlow(clock, inTurn, () => this.#offerEarly(events))
  }

  async #takeBatch(events: readonly PulledEvent[], signal: AbortSignal): Promise<void> {
    // Pub/Sub keeps no order.
    const ordered = events.toSorted((a, b) => a.publishedMs - b.publishedMs)
    await takeInOrder(ordered, async ({ interaction }, ifStop) => {
      if (interaction) await this.#hearing.interaction(interaction, { ifStop })
    })
    const body = { ackIds: events.map(({ ackId }) => ackId) }
    await this.#google.call(SCOPES.pull, `${this.#url}:acknowledge`, { method: 'POST', body, signal })
  }

  /** A stop must not wait for a file's download. Pub/Sub hides what has been pulled, so that is kept in `ahead` for its turn. */
  async #pullAhead(ahead: PulledEvent[], over: AbortSignal, signal: AbortSignal): Promise<void> {
    while (!over.aborted && ahead.length < MOST_PULLED_AHEAD) {
      const events = await this.#pull(signal, { returnImmediately: true })
      ahead.push(...events)
      await this.#offerEarly(events)
      await sleep(this.#context.clock, LOOK_AHEAD_EVERY_MS, over, { background: true })
    }
  }

  /** A failure shows when the event has its turn. */
  async #offerEarly(events: readonly PulledEvent[]): Promise<void> {
    for (const { interaction } of events)
      if (interaction) await this.#hearing.interaction(interaction, EARLY).catch(() => {})
  }
}

export const subscriptionUrl = (name: string): string => `https://pubsub.googleapis.com/v1/${name}`
