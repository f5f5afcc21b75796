import type { GoogleChatConfig } from '../../config/channels.ts'
import { toIso } from '../../core/time.ts'
import { sleep } from '../../runtime/clock.ts'
import type { ChannelContext, Records, TakenThread } from '../channel.ts'
import { takeInOrder, watchedThreads } from '../toolkit/catching-up.ts'
import { ifSlow, KeyedQueue } from '../waiting.ts'
import type { ChatApi } from './chat-api.ts'
import { EARLY, type Hearing } from './hearing.ts'
import { type ChatMessage, isDirect, type Space, spaceOf } from './payloads.ts'

/** A message can be listed a little after a later one, and our clock is not Google's. */
const OVERLAP_MS = 60_000

/** How far a space has been read, and which messages of the overlap have been taken. */
type Cursor = { afterMs: number; taken: { name: string; atMs: number }[] }

/** One reading of all spaces and threads. */
interface Round {
  signal: AbortSignal
  /** The messages that have been passed on, in their turn or early. */
  passedNames: Set<string>
}

export const createdAfter = (ms: number): string => `create_time > "${toIso(ms)}"`

export const directIsUnread = (space: string): string =>
  `Google lets no app list a direct conversation, so nothing in ${space} is heard. Add googleChat.webhook or googleChat.pubsub.`

const repliesIn = ({ thread, atMs }: TakenThread): string =>
  `${createdAfter(atMs - OVERLAP_MS)} AND thread.name = ${thread}`

const createdMs = ({ createTime = '' }: ChatMessage): number => Date.parse(createTime) || 0

/** Reads replies by listing messages, for a server that Google cannot reach. */
export class Poller {
  readonly #api: ChatApi
  readonly #hearing: Hearing
  readonly #context: ChannelContext
  /** The spaces whose every message is read. */
  readonly #followed: readonly string[]
  /** Undefined if it polls only when it is asked to. */
  readonly #everyMs: number | undefined
  readonly #hasEvents: boolean
  readonly #cursors: Records<Cursor>
  readonly #queue = new KeyedQueue()

  constructor(api: ChatApi, hearing: Hearing, context: ChannelContext, config: GoogleChatConfig) {
    this.#api = api
    this.#hearing = hearing
    this.#context = context
    this.#followed = config.poll?.spaces ?? []
    this.#everyMs = config.poll?.everyMs || undefined
    this.#hasEvents = (config.webhook ?? config.pubsub) !== undefined
    this.#cursors = context.records('cursors')
  }

  async listen(signal: AbortSignal): Promise<void> {
    while (this.#everyMs !== undefined) {
      await sleep(this.#context.clock, this.#everyMs, signal)
      if (signal.aborted) return
      await this.poll(signal)
    }
  }

  /** Reads the followed spaces, and what has been said after each open card or take-over. With none, it calls nothing. */
  poll(signal: AbortSignal): Promise<void> {
    return this.#queue.run('poll', async () => {
      const round = { signal, passedNames: new Set<string>() }
      const failures: unknown[] = []
      const keep = (error: unknown): number => failures.push(error)
      for (const space of this.#followed) await this.#readSpace(space, round).catch(keep)
      for (const thread of await this.#otherThreads()) await this.#readReplies(thread, round).catch(keep)
      if (failures.length > 0) throw failures[0]
    })
  }

  /** The watched threads that are in no followed space. */
  async #otherThreads(): Promise<TakenThread[]> {
    return (await watchedThreads(this.#context)).filter(({ thread }) => !this.#followed.includes(spaceOf(thread)))
  }

  /** Undefined for a direct conversation. Where events arrive too, they bring all that is said in one. */
  async #listable(name: string, signal: AbortSignal): Promise<Space | undefined> {
    const space = await this.#api.space(name, signal)
    if (!isDirect(space)) return space
    if (!this.#hasEvents) this.#context.setProblem('direct', directIsUnread(space.name))
    return undefined
  }

  async #readReplies(watched: TakenThread, round: Round): Promise<void> {
    const space = await this.#listable(spaceOf(watched.thread), round.signal)
    if (!space) return
    // These are read again at each poll, so they count as overheard: a refusal is not explained each time.
    await takeInOrder(this.#api.list(space.name, repliesIn(watched), round.signal), (message, ifStop) =>
      this.#inTurn(message, round, this.#hearing.listed(message, space, { overheard: true, ifStop })),
    )
  }

  async #readSpace(name: string, round: Round): Promise<void> {
    const stored = await this.#cursors.get(name)
    // What was said before the app first looked was not said to it.
    const cursor = stored ?? { afterMs: this.#context.clock.now(), taken: [] }
    if (!stored) await this.#cursors.put(name, cursor)
    const space = await this.#listable(name, round.signal)
    if (!space) return
    const taken = new Map(cursor.taken.map(({ name, atMs }) => [name, atMs]))
    await takeInOrder(this.#api.list(name, createdAfter(cursor.afterMs), round.signal), async (message, ifStop) => {
      await this.#inTurn(
        message,
        round,
        this.#hearing.listed(message, space, { taken: taken.has(message.name), ifStop }),
      )
      taken.set(message.name, createdMs(message))
    })
    if (taken.size === cursor.taken.length) return
    const afterMs = [...taken.values()].reduce((latest, atMs) => Math.max(latest, atMs - OVERLAP_MS), cursor.afterMs)
    const recent = [...taken].filter(([, atMs]) => atMs >= afterMs).map(([name, atMs]) => ({ name, atMs }))
    await this.#cursors.put(name, { afterMs, taken: recent })
  }

  /** Waits for a message to be taken. A stop must not wait for a file's download, so if that is slow, polling goes on. */
  #inTurn({ name }: ChatMessage, round: Round, taking: Promise<void>): Promise<void> {
    const { clock } = this.#context
    round.passedNames.add(name)
    return ifSlow(clock, taking, async (over) => {
      do {
        await this.#offerEarly({ ...round, signal: AbortSignal.any([round.signal, over]) })
        if (this.#everyMs !== undefined) await sleep(clock, this.#everyMs, over, { background: true })
      } while (this.#everyMs !== undefined && !over.aborted)
    })
  }

  /** Offers each message that has not had its turn, in case it is a stop. It moves no cursor, and a failure shows in its turn. */
  async #offerEarly({ signal, passedNames }: Round): Promise<void> {
    const offer = async (name: string, filter: string, overheard: boolean): Promise<void> => {
      const space = await this.#listable(name, signal)
      if (!space) return
      for await (const message of this.#api.list(name, filter, signal)) {
        if (!passedNames.has(message.name)) await this.#hearing.listed(message, space, { overheard, ...EARLY })
        passedNames.add(message.name)
      }
    }
    for (const name of this.#followed) {
      const cursor = await this.#cursors.get(name)
      if (!cursor) continue
      for (const taken of cursor.taken) passedNames.add(taken.name)
      await offer(name, createdAfter(cursor.afterMs), false).catch(() => {})
    }
    for (const watched of await this.#otherThreads())
      await offer(spaceOf(watched.thread), repliesIn(watched), true).catch(() => {})
  }
}
