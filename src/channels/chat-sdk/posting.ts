import type { AdapterPostableMessage, Message } from 'chat'
import { causeOf } from '../../core/errors.ts'
import type { Envelope, FilePost, Post, Posted, Records, UnconfirmedPost } from '../channel.ts'
import { clipped } from '../toolkit/split.ts'
import { KeyedQueue } from '../waiting.ts'
import { adapterId, type Bridge, uniqueId } from './bridge.ts'
import { drawCard } from './card.ts'
import { called } from './errors.ts'
import { messagesBackTo } from './history.ts'

const QUOTE_BYTES = 1000
const CONFIRMED_KEPT = 100
/** How far the service's clock may be behind ours. */
const SKEW_MS = 60_000

/** A thread's latest posts, as the outbox's key and the adapter's id. */
type Confirmed = [string, string][]

/** A service may trim a text, and drop what cannot be seen. */
const asKept = (text = ''): string => text.replace(/[\s\p{Cc}\p{Cf}]/gu, '')

/** Writes through the adapter. */
export class Posting {
  readonly #bridge: Bridge
  readonly #confirmed: Records<Confirmed>
  readonly #queue = new KeyedQueue()

  constructor(bridge: Bridge) {
    this.#bridge = bridge
    this.#confirmed = bridge.context.records('confirmed')
  }

  async send({ text, card, ...envelope }: Post, signal: AbortSignal): Promise<Posted> {
    const { profile, context } = this.#bridge
    const { postable, body, shortened } = card
      ? drawCard(card, profile)
      : { postable: profile.syntax.postable(text), body: text, shortened: false }
    const posted = await this.#post(envelope, postable, signal)
    const { sessionId } = envelope
    // The post is out, and must not be repeated for the sake of a quote.
    if (profile.quotesById && sessionId !== undefined)
      await context
        .records<string>('texts')
        .put(posted.id, clipped(body, QUOTE_BYTES), sessionId)
        .catch(() => {})
    return { ...posted, shortened }
  }

  sendFile({ file, ...envelope }: FilePost, signal: AbortSignal): Promise<Posted> {
    const files = [{ filename: file.name, mimeType: file.mediaType, data: Buffer.from(file.data) }]
    return this.#post(envelope, { raw: '', files }, signal)
  }

  /** A thread's posts and searches take turns, so that a search never takes another post for its own. */
  #post({ key, to }: Envelope, postable: AdapterPostableMessage, signal: AbortSignal): Promise<Posted> {
    const { adapter, profile } = this.#bridge
    return this.#queue.run(to, async () => {
      const { id } = await called(this.#bridge, () => adapter.postMessage(to, postable), signal)
      if (profile.textInHistory) await this.#confirm(to, key, id)
      return { id: uniqueId(adapter, to, id), thread: to }
    })
  }

  async #confirm(to: string, key: string, id: string): Promise<void> {
    const earlier = (await this.#confirmed.get(to)) ?? []
    await this.#confirmed.put(to, [...earlier.slice(1 - CONFIRMED_KEPT), [key, id]])
  }

  /** An adapter stores no key with a post, so ours is the one with the same words that no other post has claimed. */
  find({ key, to, sinceMs, text, card }: UnconfirmedPost, signal: AbortSignal): Promise<Posted | undefined> {
    const { adapter, profile } = this.#bridge
    const drawn = card && drawCard(card, profile)
    const words = drawn?.body ?? text
    const button = card?.buttons.findLast(({ binding }) => !binding)?.value ?? ''
    const isSame = (message: Message): boolean =>
      asKept(profile.textInHistory?.(message)) === asKept(words) && JSON.stringify(message.raw).includes(button)
    return this.#queue.run(to, async () => {
      const confirmed = (await this.#confirmed.get(to)) ?? []
      let id = confirmed.find(([known]) => known === key)?.[1]
      if (id === undefined && words !== undefined) {
        const isUnclaimed = (message: Message): boolean => !confirmed.some(([, known]) => known === message.id)
        id = await this.#latestOwn(to, sinceMs - SKEW_MS, (message) => isUnclaimed(message) && isSame(message), signal)
        if (id !== undefined) await this.#confirm(to, key, id)
      }
      return id === undefined ? undefined : { id: uniqueId(adapter, to, id), thread: to, shortened: drawn?.shortened }
    })
  }

  /** The id of our latest post that matches. It looks only at so few that each has its claim among those that are kept. */
  async #latestOwn(
    to: string,
    sinceMs: number,
    matches: (message: Message) => boolean,
    signal: AbortSignal,
  ): Promise<string | undefined> {
    let count = 0
    for await (const message of messagesBackTo(this.#bridge, to, sinceMs, signal)) {
      if (!message.author.isMe) continue
      if (matches(message)) return message.id
      if (++count >= CONFIRMED_KEPT / 2) break
    }
    return undefined
  }

  async edit(to: string, { id }: Posted, postable: AdapterPostableMessage, signal: AbortSignal): Promise<void> {
    const edit = (): Promise<unknown> =>
      this.#bridge.adapter.editMessage(to, adapterId(id), postable).catch((error: unknown) => {
        // Telegram refuses the same text again.
        if (!/\bnot modified\b/i.test(causeOf(error))) throw error
      })
    await called(this.#bridge, edit, signal)
  }
}
