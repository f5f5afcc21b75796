import { sleep } from '../../runtime/clock.ts'
import type { RecordChange } from '../../stores/store.ts'
import { asJson } from '../../stores/store.ts'
import type { Channel, FilePost, Post, Posted, UnconfirmedPost, WriteKind } from '../channel.ts'
import { isUnsent, unlessPermanent } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { keyOf, recordsIn } from '../records.ts'
import { predatesRestore } from '../sessions/restores.ts'
import { withGrace } from '../waiting.ts'
import { OUTBOX, type OutboxEntry, sendsKeyOf } from './entries.ts'
import type { Rates } from './rates.ts'
import { type EntryCache, SENDS, type Send, type Sends } from './sends.ts'

/** A request that was cut off may still be on its way, and would not be found yet. */
const SETTLING_MS = 3000
/** At a shutdown, a post that cannot be repeated safely gets this long for its confirmation. */
const CLOSING_GRACE_MS = 5000
const ERASED = 'The entry has left the outbox.'

/** Asked at the last moment, since a post may have waited long for its turn. */
export type IsWanted = () => Promise<boolean>

/** One attempt at an entry. Its writes keep within the rate limits, make each post once, and show failures to operators. */
export class OutboxAttempt {
  readonly env: ChannelsEnv
  readonly signal: AbortSignal
  readonly cache: EntryCache
  readonly #rates: Rates
  readonly #entry: OutboxEntry
  /** Committed together with the entry's removal. */
  readonly lastChanges: RecordChange[] = []

  constructor(env: ChannelsEnv, signal: AbortSignal, rates: Rates, entry: OutboxEntry, cache: EntryCache) {
    this.env = env
    this.signal = signal
    this.cache = cache
    this.#rates = rates
    this.#entry = entry
  }

  async sends(): Promise<Sends> {
    this.cache.sends ??= (await recordsIn<Sends>(this.env.host.store, SENDS).get(sendsKeyOf(this.#entry))) ?? {
      posts: {},
    }
    return this.cache.sends
  }

  /** An entry that is gone was erased with its session. Nothing of that may go out, or come back into the store. */
  async isErased(): Promise<boolean> {
    return !(await this.env.outbox.get(this.#entry.key))
  }

  /** The session is looked for afterwards, because a write that overlaps its erasure brings the entry back. */
  async saveEntry(): Promise<void> {
    const { key, sessionId } = this.#entry
    await this.env.outbox.put(key, this.#entry, sessionId)
    if (sessionId !== undefined && !(await this.env.host.store.load(sessionId))) throw new Error(ERASED)
  }

  async saveSends(): Promise<void> {
    const { sessionId } = this.#entry
    if (await this.isErased()) throw new Error(ERASED)
    const value = asJson(await this.sends())
    await this.env.host.store.putRecords([{ space: SENDS, key: sendsKeyOf(this.#entry), sessionId, value }])
  }

  /** Takes the entry out of the outbox. What a draft knows stays for its reply. */
  finish(): Promise<void> {
    const { key, task } = this.#entry
    const spaces = task.kind === 'draft' ? [OUTBOX] : [OUTBOX, SENDS]
    return this.env.host.store.putRecords([
      ...spaces.map((space) => ({ space, key, value: null })),
      ...this.lastChanges,
    ])
  }

  /** A text as the channel's posts. A long one is slow to parse, so that is not done again at each attempt. */
  partsOf(channel: Channel, text: string, syntax: 'markdown' | 'plain'): string[] {
    if (text.trim() === '') return []
    if (this.cache.formatted?.text !== text)
      this.cache.formatted = { text, parts: channel.format?.(text, syntax) ?? [text] }
    return this.cache.formatted.parts
  }

  /** Undefined if the post was no longer wanted. Where a repeat is harmless, nothing needs to be noted. */
  send(channel: Channel, post: Post | FilePost, isWanted?: IsWanted): Promise<Posted | undefined> {
    if (channel.idempotent === false) return this.sendNoted(channel, post, isWanted)
    return this.write(channel, post.to, 'post', () => handOver(channel, post, this.signal), isWanted)
  }

  /** Commits that the post may go out, sends it, and commits its confirmation. An earlier attempt is looked for first. */
  async sendNoted(channel: Channel, post: Post | FilePost, isWanted?: IsWanted): Promise<Posted | undefined> {
    const { key, to } = post
    const { text, card } = 'file' in post ? ({} as Partial<Post>) : post
    const { posts } = await this.sends()
    // A backup doesn't know what was sent after it was made.
    const { atMs } = this.#entry
    const earlier = posts[key] ?? (predatesRestore(this.env, atMs) ? { sinceMs: atMs } : undefined)
    if (earlier?.posted) return earlier.posted
    const confirm = async (posted: Posted, shown: string | undefined): Promise<Posted> => {
      posts[key] = { sinceMs: posts[key]?.sinceMs ?? atMs, posted, shows: shown && keyOf(shown) }
      // A long reply is many posts, and the back-off of one must not carry over to the next.
      Object.assign(this.#entry, { failures: 0 })
      await this.saveSends()
      return posted
    }
    const found = earlier && (await this.find(channel, { key, to, ...(posts[key] ?? { sinceMs: atMs, text, card }) }))
    if (found) return confirm(found, earlier?.text)

    // A service with a key shows whichever attempt reached it first.
    const kept = channel.idempotent === false ? undefined : earlier
    const shown = kept && kept.text !== text ? undefined : text
    const call = async (): Promise<Posted> => {
      posts[key] = { sinceMs: kept?.sinceMs ?? this.env.host.clock.now(), text: shown, card }
      await this.saveSends().catch((error: unknown) => this.#takeBack(key, kept, error))
      return withGrace(this.signal, channel.idempotent === false ? CLOSING_GRACE_MS : 0, (signal) =>
        handOver(channel, post, signal),
      ).catch((error: unknown) => (isUnsent(error) ? this.#takeBack(key, kept, error) : Promise.reject(error)))
    }
    const posted = await this.write(channel, to, 'post', call, isWanted)
    return posted && confirm(posted, shown)
  }

  /** The post surely did not go out this time. */
  async #takeBack(key: string, kept: Send | undefined, error: unknown): Promise<never> {
    const { posts } = await this.sends()
    if (kept) posts[key] = kept
    else delete posts[key]
    // The cache remembers it if the store fails, and the error may name a wait that must still be kept.
    await this.saveSends().catch(() => {})
    throw error
  }

  /** Undefined if the post is not there, or the channel cannot tell or has no need to. */
  async find(channel: Channel, post: UnconfirmedPost): Promise<Posted | undefined> {
    if (channel.idempotent !== false || !channel.find) return undefined
    const { clock } = this.env.host
    const waitMs = Math.min(SETTLING_MS, post.sinceMs + SETTLING_MS - clock.now())
    if (waitMs > 0) await sleep(clock, waitMs, this.signal)
    this.signal.throwIfAborted()
    const look = async (): Promise<Posted | undefined> => channel.find?.(post, this.signal)
    const found = await this.env.watched(channel.name, 'look for a post', this.signal, look).catch(unlessPermanent)
    if (await this.isErased()) throw new Error(ERASED)
    return found
  }

  isFree(channel: Channel, to: string, kind: WriteKind): boolean {
    return this.#rates.waitMs(this.#rates.limitsOf(channel, to, kind)) === 0
  }

  async write<Value>(
    channel: Channel,
    to: string,
    kind: WriteKind,
    call: () => Promise<Value>,
    isWanted?: IsWanted,
  ): Promise<Value | undefined> {
    const limits = this.#rates.limitsOf(channel, to, kind)
    await this.#rates.take(limits, this.signal)
    if (isWanted && !(await isWanted())) return undefined
    if (await this.isErased()) throw new Error(ERASED)
    let failure: unknown
    try {
      const value = await this.env.watched(channel.name, kind === 'sign' ? 'show signs' : 'send', this.signal, call)
      // A store that cannot be read must not cost the confirmation.
      if (await this.isErased().catch(() => false)) throw new Error(ERASED)
      return value
    } catch (error) {
      failure = error
      throw error
    } finally {
      // The service counts from when the write reached it, which may be as late as its answer.
      this.#rates.occupy(limits, failure)
    }
  }
}

function handOver(channel: Channel, post: Post | FilePost, signal: AbortSignal): Promise<Posted> {
  if (!('file' in post)) return channel.send(post, signal)
  if (!channel.sendFile) throw new Error('A file was given to a channel that takes none.')
  return channel.sendFile(post, signal)
}
