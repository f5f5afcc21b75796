import { causeOf } from '../../core/errors.ts'
import { sleep } from '../../runtime/clock.ts'
import type { ChannelContext, Records } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'
import { pagesOf, takeInOrder, watchedThreads } from '../toolkit/catching-up.ts'
import { backoffMs } from '../waiting.ts'
import { cursorOf, type SlackApi } from './api.ts'
import { codeOf, isGone } from './failures.ts'
import type { Hearing } from './hearing.ts'
import { idOf, msOf, partsOf, type SlackMessage } from './payloads.ts'

const MARK_EVERY_MS = 60_000
const RECHECK_EVERY_MS = 60 * 60_000
/** It covers events that were on their way, edits of messages that were still waiting, and clocks that differ. */
const OVERLAP_MS = 10 * 60_000
const LOOK_BACK_MS = 7 * 24 * 60 * 60_000
/** Slack allows 50 readings a minute, and sessions wait for these. */
const URGENT_CONVERSATIONS = 25
const READ_FIRST_TIME_MS = 2000
/** A thread that the app is new to has no work that a stop would be late for. */
const JOINING_TIME_MS = 30_000
/** After this many in a row the reading fails, so that operators learn of it. */
const MOST_RATE_WAITS = 10
const MARK = 'mark'

/** The app has heard everything between these times. */
type Mark = { firstMs: number; untilMs: number }

/** A time in which events may have been missed. */
interface Gap {
  /** The addresses that have been read for it. */
  read: Set<string>
  urgent?: Promise<void>
}

/** Slack gives up on an event after a few minutes, so this reads what was missed from its conversations' history. */
export class History {
  readonly #api: SlackApi
  readonly #hearing: Hearing
  readonly #context: ChannelContext
  readonly #marks: Records<Mark>
  #gap: Gap | undefined
  #resting = new AbortController()

  constructor(api: SlackApi, hearing: Hearing, context: ChannelContext) {
    this.#api = api
    this.#hearing = hearing
    this.#context = context
    this.#marks = context.records('history')
  }

  /** Notes the first start. Connecting may take long or fail, and what is said meanwhile must be answered. */
  async begin(): Promise<void> {
    await this.#mark()
  }

  /** Says that events may have been missed. */
  fallBehind(): void {
    this.#gap = { read: new Set() }
  }

  /** Has a gap read now, and not at the next minute. */
  wake(): void {
    this.#resting.abort()
  }

  /**
   * Reads each gap, and notes how far all has been heard. With a socket it must run only while that is open. A webhook
   * can be out of Slack's reach without our knowing, so there only what has been read counts as heard.
   */
  async keepUp(way: 'socket' | 'webhook', signal: AbortSignal): Promise<void> {
    const { clock, setProblem } = this.#context
    for (let failures = 0; !signal.aborted; ) {
      this.#resting = new AbortController()
      let waitMs = MARK_EVERY_MS
      try {
        const { firstMs, untilMs: markedMs } = await this.#mark()
        const untilMs = clock.now()
        if (way === 'webhook' && !this.#gap && Math.abs(untilMs - markedMs) >= RECHECK_EVERY_MS) this.fallBehind()
        const gap = this.#gap
        if (gap) await this.#readAll(gap, signal)
        if ((gap || way === 'socket') && this.#gap === gap && !signal.aborted) {
          this.#gap = undefined
          await this.#marks.put(MARK, { firstMs, untilMs })
        }
        failures = 0
        setProblem('history', null)
      } catch (error) {
        if (!signal.aborted) setProblem('history', `What was missed in Slack cannot be read. ${causeOf(error)}`)
        waitMs = backoffMs(++failures, error)
      }
      await sleep(clock, waitMs, AbortSignal.any([signal, this.#resting.signal]), { background: true })
    }
  }

  /** Reads the conversations in which something may be waiting to happen. `keepUp` reads the rest. */
  async poll(signal: AbortSignal, thread?: string): Promise<void> {
    if (thread !== undefined) await this.#read(thread, await this.#sinceMs(), signal)
    else await (this.#gap ? this.#readUrgent(this.#gap, signal) : this.#readWatched(signal))
  }

  /** Keeps a new message from overtaking those that were missed, unless that would hold it up. */
  async readFirst(address: string, isWanted: () => Promise<boolean>): Promise<void> {
    const gap = this.#gap
    if (!gap || gap.read.has(address) || !(await isWanted())) return
    await this.#readOnce(gap, address, AbortSignal.timeout(READ_FIRST_TIME_MS)).catch(() => {})
  }

  /**
   * Reads a thread that a mention would bring the app into. An earlier mention there may be missed or late, with or
   * without a known gap, and would be answered both as this one's quote and by itself.
   */
  async readBeforeJoining(thread: string): Promise<void> {
    await this.#read(thread, await this.#sinceMs(), AbortSignal.timeout(JOINING_TIME_MS)).catch(() => {})
  }

  async #mark(): Promise<Mark> {
    const known = await this.#marks.get(MARK)
    if (known) return known
    // What was said before the first start is not answered.
    const first = { firstMs: this.#context.clock.now(), untilMs: this.#context.clock.now() }
    await this.#marks.put(MARK, first)
    return first
  }

  async #sinceMs(): Promise<number> {
    const { firstMs, untilMs } = await this.#mark()
    return Math.max(firstMs, untilMs - OVERLAP_MS, this.#context.clock.now() - LOOK_BACK_MS)
  }

  async #readWatched(signal: AbortSignal): Promise<void> {
    const earliestMs = this.#context.clock.now() - LOOK_BACK_MS
    await each(await watchedThreads(this.#context), signal, ({ thread, atMs }) =>
      this.#read(thread, Math.max(earliestMs, atMs - OVERLAP_MS), signal),
    )
  }

  #readUrgent(gap: Gap, signal: AbortSignal): Promise<void> {
    const read = async (): Promise<void> => {
      const sinceMs = await this.#sinceMs()
      const latest = (await this.#hearing.heard.all())
        .sort((a, b) => b.latestMs - a.latestMs)
        .filter(({ latestMs }, index) => index < URGENT_CONVERSATIONS || latestMs >= sinceMs)
      const steps = latest.map((heard) => () => this.#readOnce(gap, heard.address, signal))
      await each([...steps, () => this.#readWatched(signal)], signal, (step) => step())
    }
    gap.urgent ??= read().catch((error: unknown) => {
      gap.urgent = undefined
      throw error
    })
    return gap.urgent
  }

  async #readAll(gap: Gap, signal: AbortSignal): Promise<void> {
    const { heard } = this.#hearing
    const steps = [
      () => this.#readUrgent(gap, signal),
      async () => each(await this.#memberships(signal), signal, (id) => this.#readOnce(gap, id, signal)),
      // These may have begun further back than their channel was read.
      async () =>
        each(await heard.all(), signal, ({ address, latestMs }) =>
          latestMs < this.#context.clock.now() - LOOK_BACK_MS
            ? heard.delete(address)
            : this.#readOnce(gap, address, signal),
        ),
    ]
    await each(steps, signal, (step) => step())
  }

  async #memberships(signal: AbortSignal): Promise<string[]> {
    const ids: string[] = []
    const args = { types: 'public_channel,private_channel,mpim,im', exclude_archived: true, limit: 200 }
    const pages = pagesOf(async (cursor) => {
      const page = await this.#patiently(signal, () =>
        this.#api.call('users.conversations', { ...args, cursor }, signal),
      )
      return { channels: page.channels ?? [], cursor: cursorOf(page) }
    })
    for await (const { channels } of pages) ids.push(...channels.flatMap(({ id }) => id ?? []))
    return ids
  }

  async #readOnce(gap: Gap, address: string, signal: AbortSignal): Promise<void> {
    if (gap.read.has(address)) return
    const covered = await this.#read(address, await this.#sinceMs(), signal)
    for (const done of [address, ...covered]) gap.read.add(done)
  }

  /** Takes what is new at an address, in order. For a whole conversation, it gives the threads that this has covered. */
  async #read(address: string, sinceMs: number, signal: AbortSignal): Promise<string[]> {
    const { channel, ts: threadTs } = partsOf(address)
    const listed = await this.#list(address, sinceMs, signal)
    const messages = [...listed]
    const isNew = (ts: string | undefined): boolean => ts !== undefined && msOf(ts) >= sinceMs
    for (const { ts, latest_reply } of threadTs ? [] : listed)
      if (isNew(latest_reply)) messages.push(...(await this.#list(idOf(channel, ts), sinceMs, signal)))
    const fresh = messages.filter(({ ts }) => isNew(ts)).sort((a, b) => Number(a.ts) - Number(b.ts))
    await takeInOrder(fresh, (message, ifStop) => this.#hearing.message(channel, message, { ifStop }))
    return threadTs ? [] : listed.map(({ ts }) => idOf(channel, ts))
  }

  /** A conversation is listed to the end of a page, since an older message there tells of new replies in its thread. */
  async #list(address: string, sinceMs: number, signal: AbortSignal): Promise<SlackMessage[]> {
    const isThread = partsOf(address).ts !== undefined
    const messages: SlackMessage[] = []
    const pages = pagesOf((cursor) =>
      this.#patiently(signal, () =>
        this.#api.page(address, { sinceMs: isThread ? sinceMs : undefined, cursor }, signal),
      ).catch((error: unknown) => (isGone(error) ? { messages: [], cursor: undefined } : Promise.reject(error))),
    )
    for await (const page of pages) {
      messages.push(...page.messages)
      const oldest = messages.at(-1)
      if (!isThread && (!oldest || msOf(oldest.ts) < sinceMs)) break
    }
    return messages
  }

  /** Waits out Slack's rate limit. */
  async #patiently<Value>(signal: AbortSignal, call: () => Promise<Value>): Promise<Value> {
    for (let waits = 0; ; waits++) {
      try {
        return await call()
      } catch (error) {
        // Sessions must not wait for a scope to be added.
        if (codeOf(error) === 'missing_scope') throw new ChannelError(causeOf(error), { permanent: true })
        if (!(error instanceof ChannelError) || error.retryAfterMs === 0) throw error
        if (signal.aborted || waits === MOST_RATE_WAITS) throw error
        await sleep(this.#context.clock, error.retryAfterMs, signal)
      }
    }
  }
}

/** One conversation's failure doesn't keep the others unread. It is thrown at the end. */
const each = <Item>(items: Item[], signal: AbortSignal, read: (item: Item) => Promise<unknown>): Promise<void> =>
  takeInOrder(items, async (item) => {
    signal.throwIfAborted()
    await read(item)
  })
