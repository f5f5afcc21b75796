import type { ChannelContext, Records } from '../channel.ts'
import { ChannelError, isPermanent } from '../channel-error.ts'
import { backoffMs, KeyedQueue } from '../waiting.ts'
import type { SlackApi } from './api.ts'
import { codeOf, isGone } from './failures.ts'
import { isDirect, messageAt, partsOf } from './payloads.ts'

const RECEIVED = 'eyes'
const AT_WORK = 'hourglass_flowing_sand'
const STATUS = 'is working…'
/** `typing` is called about every 4 s, so after this long the work is over. */
const LAPSE_MS = 7000
/** These take about eight hours. A reaction that is still there is then left to the next start. */
const MOST_CLEARING_FAILURES = 100
const CONVERSATIONS_KEPT = 1000

/** A sign that comes late is of no use, so one that Slack has no room for is left out. */
function unlessNeedless(error: unknown): void {
  if (!(error instanceof ChannelError && (error.permanent || error.retryAfterMs > 0))) throw error
}

/**
 * Receipts, and the sign that the agent is at work. Slack gives an app a status line only in a thread, so in a direct
 * conversation that sign is a reaction to the latest message.
 */
export class Signs {
  readonly #api: SlackApi
  readonly #context: ChannelContext
  readonly #latestIds = new Map<string, string>()
  /** How to call off the lapse of each sign that is shown, by its thread or message. */
  readonly #lapses = new Map<string, () => void>()
  /** A reaction never ends by itself, so the next server must know of it. */
  readonly #shown: Records<string>
  readonly #queue = new KeyedQueue()

  constructor(api: SlackApi, context: ChannelContext) {
    this.#api = api
    this.#context = context
    this.#shown = context.records('signs')
  }

  async react(to: string, id: string, signal: AbortSignal): Promise<void> {
    const { channel, ts: timestamp } = partsOf(id)
    // A slash command leaves no message.
    if (!timestamp) return
    if (this.#latestIds.size >= CONVERSATIONS_KEPT) this.#latestIds.clear()
    this.#latestIds.set(to, id)
    await this.#api.call('reactions.add', { channel, timestamp, name: RECEIVED }, signal).catch(unlessNeedless)
  }

  async typing(to: string, signal: AbortSignal): Promise<void> {
    const id = isDirect(to) ? this.#latestIds.get(to) : to
    if (!id) return
    const isNew = !this.#lapses.has(id)
    this.#lapse(id, LAPSE_MS, signal)
    // Each post in a thread clears its status.
    if (isNew || !isDirect(id)) await this.#set(id, true, signal).catch(unlessNeedless)
  }

  async clearLeftOver(signal: AbortSignal): Promise<void> {
    for (const id of await this.#shown.all()) this.#lapse(id, LAPSE_MS, signal)
  }

  #lapse(id: string, afterMs: number, signal: AbortSignal, failures = 0): void {
    const end = (): void => {
      this.#lapses.delete(id)
      if (signal.aborted) return
      this.#set(id, false, signal).catch((error: unknown) => {
        if (failures < MOST_CLEARING_FAILURES) this.#lapse(id, backoffMs(failures + 1, error), signal, failures + 1)
      })
    }
    this.#lapses.get(id)?.()
    this.#lapses.set(id, this.#context.clock.after(afterMs, end, { background: true }))
  }

  #set(id: string, isShown: boolean, signal: AbortSignal): Promise<void> {
    const { channel, ts } = messageAt(id)
    const reaction = { channel, timestamp: ts, name: AT_WORK }
    const status = { channel_id: channel, thread_ts: ts, status: isShown ? STATUS : '' }
    return this.#queue.run(id, async () => {
      if (isShown && isDirect(id)) await this.#shown.put(id, id)
      await (isDirect(id)
        ? this.#api.call(isShown ? 'reactions.add' : 'reactions.remove', reaction, signal)
        : this.#api.call('assistant.threads.setStatus', status, signal)
      ).catch((error: unknown) => {
        // Without the scope there is no sign to take down.
        const isHopeless = isPermanent(error) || isGone(error) || (!isShown && codeOf(error) === 'missing_scope')
        if (!isHopeless) throw error
      })
      if (!isShown && isDirect(id)) await this.#shown.delete(id)
    })
  }
}
