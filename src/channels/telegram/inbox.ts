import type { Update } from 'grammy/types'
import { causeOf } from '../../core/errors.ts'
import { sleep } from '../../runtime/clock.ts'
import type { ChannelContext, Records } from '../channel.ts'
import { takeInOrder } from '../toolkit/catching-up.ts'
import { isSlow, KeyedQueue, unlessAborted } from '../waiting.ts'
import { chatIdOf, type Hearing } from './hearing.ts'

const SWEEP_EVERY_MS = 10_000

/** An update as JSON, with its chat and its place in Telegram's order. */
type KeptUpdate = { id: number; chat: string; json: string }

/** What fails stays stored, and the next sweep tries it again and shows why. */
const leaveToSweep = (): void => {}

/**
 * Telegram posts the next update only once the last one is answered, so a stop would wait there for a file's download.
 * A slow update is therefore stored and answered, as is whatever follows it in its chat, and is taken from here.
 */
export class StoredUpdates {
  readonly #hearing: Hearing
  readonly #context: ChannelContext
  readonly #kept: Records<KeptUpdate>
  readonly #queue = new KeyedQueue()

  constructor(hearing: Hearing, context: ChannelContext) {
    this.#hearing = hearing
    this.#context = context
    this.#kept = context.records('inbox')
  }

  /** Resolves once the update cannot be lost, because it has been taken or stored. */
  async accept(update: Update): Promise<void> {
    const kept = { id: update.update_id, chat: String(chatIdOf(update)), json: JSON.stringify(update) }
    if ((await this.#keptOf(kept.chat)).length > 0) {
      // This comes first, since a stop holds even if nothing can be stored. A failure shows in the update's turn.
      await this.#hearing.early(update).catch(() => {})
      await this.#kept.put(String(kept.id), kept)
      this.#takeKept(kept.chat).catch(leaveToSweep)
      return
    }
    const taking = this.#queue.run(kept.chat, () => this.#hearing.take(update))
    if (!(await isSlow(this.#context.clock, taking))) return taking
    await this.#kept.put(String(kept.id), kept)
    this.#queue.run(kept.chat, () => taking.then(() => this.#kept.delete(String(kept.id)))).catch(leaveToSweep)
  }

  /** Resolves once all that is stored has been taken. Chats don't wait for each other. */
  async takeAll(signal: AbortSignal): Promise<void> {
    const chats = new Set((await this.#kept.all()).map(({ chat }) => chat))
    await unlessAborted(Promise.all([...chats].map((chat) => this.#takeKept(chat))), signal)
    this.#context.setProblem('inbox', null)
  }

  /** Takes what has failed, or was left by a server that has gone. */
  async keepSweeping(signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#context.clock, SWEEP_EVERY_MS, signal, { background: true })
      if (signal.aborted) return
      await this.takeAll(signal).catch((error: unknown) => {
        if (!signal.aborted)
          this.#context.setProblem('inbox', `An update from Telegram could not be taken. ${causeOf(error)}`)
      })
    }
  }

  async #keptOf(chat: string): Promise<KeptUpdate[]> {
    return (await this.#kept.all()).filter((kept) => kept.chat === chat).sort((a, b) => a.id - b.id)
  }

  #takeKept(chat: string): Promise<void> {
    return this.#queue.run(chat, async () =>
      takeInOrder(await this.#keptOf(chat), async ({ id, json }, ifStop) => {
        await this.#hearing.take(JSON.parse(json), ifStop)
        if (!ifStop) await this.#kept.delete(String(id))
      }),
    )
  }
}
