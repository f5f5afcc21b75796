import { z } from 'zod'
import type { ChannelContext } from '../channel.ts'
import { takeInOrder } from '../toolkit/catching-up.ts'
import { sleep } from '../waiting.ts'
import { type Google, SCOPES } from './google.ts'
import type { Hearing } from './hearing.ts'
import { readInteraction } from './payloads.ts'

const MOST_MESSAGES = 100
/** Pub/Sub holds an empty pull open for a while, and must be the one to end it. */
const PULL_TIME_MS = 3 * 60_000
const EMPTY_PAUSE_MS = 250

const pulled = z.object({
  receivedMessages: z
    .array(
      z.object({ ackId: z.string(), message: z.object({ data: z.string().default(''), publishTime: z.string() }) }),
    )
    .default([]),
})

/** Pulls Chat's events from Pub/Sub. Each is acknowledged only after its commit. */
export class Subscription {
  readonly #url: string
  readonly #google: Google
  readonly #hearing: Hearing
  readonly #context: ChannelContext
  #taking: Promise<unknown> = Promise.resolve()

  constructor(name: string, google: Google, hearing: Hearing, context: ChannelContext) {
    this.#url = subscriptionUrl(name)
    this.#google = google
    this.#hearing = hearing
    this.#context = context
  }

  async listen(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      if ((await this.#pull(signal, false)) === 0) await sleep(this.#context.clock, EMPTY_PAUSE_MS, signal)
    }
  }

  /** Resolves once nothing is waiting, and what the listener has pulled is committed too. */
  async drain(signal: AbortSignal): Promise<void> {
    while ((await this.#pull(signal, true)) > 0);
  }

  async #pull(signal: AbortSignal, returnImmediately: boolean): Promise<number> {
    const body = { maxMessages: MOST_MESSAGES, returnImmediately }
    const answer = await this.#google.call(SCOPES.pull, `${this.#url}:pull`, {
      method: 'POST',
      body,
      signal,
      timeMs: PULL_TIME_MS,
    })
    const received = pulled.parse(answer).receivedMessages
    // Pub/Sub keeps no order.
    received.sort((a, b) => Date.parse(a.message.publishTime) - Date.parse(b.message.publishTime))
    const taken = this.#taking.then(() =>
      takeInOrder(received, async ({ message }, ifStop) => {
        const interaction = readInteraction(Buffer.from(message.data, 'base64').toString())
        if (interaction) await this.#hearing.interaction(interaction, ifStop)
      }),
    )
    this.#taking = taken.catch(() => {})
    await taken
    const ackIds = received.map(({ ackId }) => ackId)
    if (ackIds.length > 0)
      await this.#google.call(SCOPES.pull, `${this.#url}:acknowledge`, { method: 'POST', body: { ackIds }, signal })
    return received.length
  }
}

export const subscriptionUrl = (name: string): string => `https://pubsub.googleapis.com/v1/${name}`
