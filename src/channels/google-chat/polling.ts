import type { GoogleChatConfig } from '../../config/channels.ts'
import { toIso } from '../../core/time.ts'
import type { ChannelContext, Records } from '../channel.ts'
import { takeInOrder, watchedThreads } from '../toolkit/catching-up.ts'
import { KeyedQueue, sleep } from '../waiting.ts'
import type { ChatApi } from './chat-api.ts'
import type { Hearing } from './hearing.ts'
import { isDirect, type Message, type Space, spaceOf } from './payloads.ts'

/** A message can be listed a little after a later one, and our clock is not Google's. */
const OVERLAP_MS = 60_000

/** How far a space has been read, and which messages of the overlap have been taken. */
type Cursor = { afterMs: number; taken: { name: string; atMs: number }[] }

export const createdAfter = (ms: number): string => `create_time > "${toIso(ms)}"`

export const directIsUnread = (space: string): string =>
  `Google lets no app list a direct conversation, so nothing in ${space} is heard. Add googleChat.webhook or googleChat.pubsub.`

const createdMs = ({ createTime = '' }: Message): number => Date.parse(createTime) || 0

/** Reads replies by listing messages, for a server that Google cannot reach. */
export class Poller {
  readonly #api: ChatApi
  readonly #hearing: Hearing
  readonly #context: ChannelContext
  /** The spaces whose every message is read. */
  readonly #followed: readonly string[]
  readonly #hasEvents: boolean
  readonly #cursors: Records<Cursor>
  readonly #queue = new KeyedQueue()

  constructor(api: ChatApi, hearing: Hearing, context: ChannelContext, config: GoogleChatConfig) {
    this.#api = api
    this.#hearing = hearing
    this.#context = context
    this.#followed = config.poll?.spaces ?? []
    this.#hasEvents = (config.webhook ?? config.pubsub) !== undefined
    this.#cursors = context.records('cursors')
  }

  async listen(everyMs: number, signal: AbortSignal): Promise<void> {
    for (;;) {
      await sleep(this.#context.clock, everyMs, signal)
      if (signal.aborted) return
      await this.poll(signal)
    }
  }

  /** Reads the followed spaces, and what has been said after each open card or take-over. With none, it calls nothing. */
  poll(signal: AbortSignal): Promise<void> {
    return this.#queue.run('poll', async () => {
      const failures: unknown[] = []
      const keep = (error: unknown): number => failures.push(error)
      for (const space of this.#followed) await this.#readSpace(space, signal).catch(keep)
      for (const { thread, atMs } of await watchedThreads(this.#context)) {
        if (!this.#followed.includes(spaceOf(thread))) await this.#readReplies(thread, atMs, signal).catch(keep)
      }
      if (failures.length > 0) throw failures[0]
    })
  }

  /** Where events arrive too, they bring all that is said in a direct conversation. */
  #cannotRead(space: Space): boolean {
    if (isDirect(space) && !this.#hasEvents) this.#context.setProblem('direct', directIsUnread(space.name))
    return isDirect(space)
  }

  async #readReplies(thread: string, sinceMs: number, signal: AbortSignal): Promise<void> {
    const space = await this.#api.space(spaceOf(thread), signal)
    if (this.#cannotRead(space)) return
    const filter = `${createdAfter(sinceMs - OVERLAP_MS)} AND thread.name = ${thread}`
    // These are read again at each poll, so they count as overheard: a refusal is not explained each time.
    await takeInOrder(this.#api.list(space.name, filter, signal), (message, ifStop) =>
      this.#hearing.listed(message, space, { overheard: true, ifStop }),
    )
  }

  async #readSpace(name: string, signal: AbortSignal): Promise<void> {
    const stored = await this.#cursors.get(name)
    // What was said before the app first looked was not said to it.
    const cursor = stored ?? { afterMs: this.#context.clock.now(), taken: [] }
    if (!stored) await this.#cursors.put(name, cursor)
    const space = await this.#api.space(name, signal)
    if (this.#cannotRead(space)) return
    const taken = new Map(cursor.taken.map(({ name, atMs }) => [name, atMs]))
    await takeInOrder(this.#api.list(name, createdAfter(cursor.afterMs), signal), async (message, ifStop) => {
      await this.#hearing.listed(message, space, { taken: taken.has(message.name), ifStop })
      taken.set(message.name, createdMs(message))
    })
    if (taken.size === cursor.taken.length) return
    const afterMs = [...taken.values()].reduce((latest, atMs) => Math.max(latest, atMs - OVERLAP_MS), cursor.afterMs)
    const recent = [...taken].filter(([, atMs]) => atMs >= afterMs).map(([name, atMs]) => ({ name, atMs }))
    await this.#cursors.put(name, { afterMs, taken: recent })
  }
}
