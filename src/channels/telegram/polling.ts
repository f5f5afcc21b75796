import type { Update } from 'grammy/types'
import type { Clock } from '../../runtime/clock.ts'
import { sleep } from '../../runtime/clock.ts'
import { drainQueue, LOOK_AHEAD_EVERY_MS, takeInOrder } from '../toolkit/catching-up.ts'
import { ifSlow, KeyedQueue } from '../waiting.ts'
import type { Bot } from './bot.ts'
import { chatIdOf, type Hearing, UPDATE_KINDS } from './hearing.ts'

const LONG_POLL_S = 25
const PAGE_SIZE = 100

/** Long polling. Telegram allows one request at a time, and forgets an update when a request asks for later ones. */
export class Poller {
  readonly #bot: Bot
  readonly #hearing: Hearing
  readonly #clock: Clock
  readonly #queue = new KeyedQueue()
  /** What is committed, and Telegram has not yet been told of. */
  #offset: number | undefined
  #interruption = new AbortController()

  constructor(bot: Bot, hearing: Hearing, clock: Clock) {
    this.#bot = bot
    this.#hearing = hearing
    this.#clock = clock
  }

  async listen(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      const interrupted = this.#interruption.signal
      await this.#queue.run('', async () => {
        const updates = await this.#fetch(LONG_POLL_S, AbortSignal.any([signal, interrupted])).catch(
          (error: unknown) => (interrupted.aborted ? [] : Promise.reject(error)),
        )
        await this.#take(updates, signal)
      })
    }
  }

  /** Only an answer to a request that is made from now on shows that nothing is waiting. */
  poll(signal: AbortSignal): Promise<void> {
    this.#interruption.abort()
    this.#interruption = new AbortController()
    const takePage = async (): Promise<boolean> => {
      const updates = await this.#fetch(0, signal)
      await this.#take(updates, signal)
      return updates.length === PAGE_SIZE
    }
    return this.#queue.run('', () => drainQueue(takePage))
  }

  async #fetch(timeout: number, signal: AbortSignal): Promise<Update[]> {
    signal.throwIfAborted()
    const args = { offset: this.#offset, limit: PAGE_SIZE, timeout, allowed_updates: UPDATE_KINDS }
    const updates = await this.#bot.call('getUpdates', args, signal)
    // After a quiet week the numbers start anywhere, and an old offset would throw new updates away.
    this.#offset = undefined
    return updates
  }

  /** Chats don't wait for each other. Whatever follows a failure comes again, and then counts once. */
  async #take(updates: readonly Update[], signal: AbortSignal): Promise<void> {
    const taken = new Set<Update>()
    const chats = [...Map.groupBy(updates, chatIdOf).values()].map((ofChat) =>
      takeInOrder(ofChat, async (update, ifStop) => {
        await this.#hearing.take(update, ifStop)
        if (!ifStop) taken.add(update)
      }),
    )
    await ifSlow(this.#clock, Promise.allSettled(chats), (over) => this.#lookAhead(taken, over, signal))
    for (const update of updates) {
      if (!taken.has(update)) break
      this.#offset = update.update_id + 1
    }
    await Promise.all(chats)
  }

  /** A stop must not wait for a file's download. These requests have no offset, and so confirm nothing. */
  async #lookAhead(taken: ReadonlySet<Update>, over: AbortSignal, signal: AbortSignal): Promise<void> {
    const offeredIds = new Set([...taken].map(({ update_id }) => update_id))
    while (!over.aborted) {
      for (const update of await this.#fetch(0, signal)) {
        if (!over.aborted && !offeredIds.has(update.update_id)) await this.#hearing.early(update).catch(() => {})
        offeredIds.add(update.update_id)
      }
      await sleep(this.#clock, LOOK_AHEAD_EVERY_MS, over, { background: true })
    }
  }
}
