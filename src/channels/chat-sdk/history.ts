import type { Message } from 'chat'
import { causeOf } from '../../core/errors.ts'
import type { Records } from '../channel.ts'
import { isPermanent, unlessPermanent } from '../channel-error.ts'
import { keyOf } from '../records.ts'
import { pagesOf, takeInOrder } from '../toolkit/catching-up.ts'
import { ifSlow, KeyedQueue } from '../waiting.ts'
import { type Bridge, isDirect } from './bridge.ts'
import { called } from './errors.ts'
import type { Hearing } from './hearing.ts'

const [FIRST_PAGE, PAGE] = [5, 100]
/** A quieter conversation is read when somebody next writes in it. */
const MOST_SWEPT = 200
const READERS = 4

/** How far a thread has been read. Without an `id` nothing has been yet, and `firstId` may say what is to come. */
type Mark = { thread: string; sentMs: number; id?: string; firstId?: string }

const sentMsOf = ({ metadata }: Message): number => metadata.dateSent.getTime()

/** A thread's messages from this time on, newest first. The adapter parses each that it fetches, so few come at first. */
export async function* messagesBackTo(
  bridge: Bridge,
  thread: string,
  sinceMs: number,
  signal?: AbortSignal,
): AsyncIterable<Message> {
  const pages = pagesOf(async (cursor) => {
    const options = { direction: 'backward', limit: cursor ? PAGE : FIRST_PAGE, cursor } as const
    const { messages, nextCursor } = await called(bridge, () => bridge.adapter.fetchMessages(thread, options), signal)
    const recent = messages.filter((message) => sentMsOf(message) >= sinceMs)
    return { recent, cursor: recent.length === messages.length ? nextCursor : undefined }
  })
  for await (const { recent } of pages) yield* recent.toReversed()
}

/** The same, oldest first. */
async function messagesSince(
  bridge: Bridge,
  thread: string,
  sinceMs: number,
  signal?: AbortSignal,
): Promise<Message[]> {
  const messages: Message[] = []
  for await (const message of messagesBackTo(bridge, thread, sinceMs, signal)) messages.push(message)
  return messages.reverse()
}

/**
 * A gateway delivers nothing twice, so what it says while nobody listens, or just before a crash, is gone. Its messages
 * are therefore only a cue to read their thread from where we left off.
 */
export class History {
  readonly #bridge: Bridge
  readonly #hearing: Hearing
  readonly #marks: Records<Mark>
  /** When the expected conversations began to be read, for each list of them. */
  readonly #starts: Records<number>
  readonly #accounts: string[]
  readonly #listKey: string
  readonly #queue = new KeyedQueue()

  constructor(bridge: Bridge, hearing: Hearing) {
    this.#bridge = bridge
    this.#hearing = hearing
    this.#marks = bridge.context.records('marks')
    this.#starts = bridge.context.records('starts')
    this.#accounts = [...bridge.access.operators, ...bridge.access.participants].slice(0, MOST_SWEPT)
    this.#listKey = keyOf(bridge.home ?? '', ...this.#accounts)
  }

  async cued(thread: string, cue: Message): Promise<void> {
    const { context } = this.#bridge
    const incoming = this.#hearing.incoming(thread, cue)
    if (!incoming) return
    const first: Mark = { thread, sentMs: sentMsOf(cue), firstId: cue.id }
    const inTurn = this.#queue.run(thread, async () => {
      const mark = (await this.#marks.get(thread)) ?? (await this.#markIfExpected(thread, cue))
      if (!mark && !(incoming.addressed && !incoming.stranger) && !(await context.isKnown(thread))) {
        // A stranger may turn out to be linked.
        await context.receive(incoming)
        if (await context.isKnown(thread)) await this.#marks.put(thread, first)
        return
      }
      // If that fails, so will the message, unless it is a stop.
      if (!mark) await this.#marks.put(thread, first).catch(() => {})
      const from = mark && mark.sentMs <= first.sentMs ? mark : first
      const read = await this.#unread(from).catch((error: unknown) => {
        context.setProblem(
          'history',
          `The channel "${this.#bridge.name}" cannot read what it missed. ${causeOf(error)}`,
        )
      })
      if (!read) return context.receive(incoming)
      const isThere = from.id === cue.id || read.some(({ id }) => id === cue.id)
      await this.#take(thread, isThere ? read : [...read, cue].sort((a, b) => sentMsOf(a) - sentMsOf(b)), cue)
      if (from.id === cue.id && cue.isMention) await context.receive(incoming)
      await this.#advance(mark ?? first, read)
    })
    await ifSlow(context.clock, inTurn, () => context.receive({ ...incoming, early: true }))
  }

  /** Reads one thread, or else the conversations that were active last. */
  async poll(signal: AbortSignal, thread?: string): Promise<void> {
    if (thread !== undefined) return this.#catchUp(thread, signal)
    const failures: unknown[] = []
    await this.#markExpected(signal).catch((error: unknown) => failures.push(error))
    const marks = (await this.#marks.all()).sort((a, b) => b.sentMs - a.sentMs).slice(0, MOST_SWEPT)
    const read = async (): Promise<void> => {
      for (let mark = marks.shift(); mark && !signal.aborted; mark = marks.shift())
        await this.#catchUp(mark.thread, signal).catch((error: unknown) => failures.push(error))
    }
    await Promise.all(Array.from({ length: READERS }, read))
    if (failures.length > 0) throw failures[0]
  }

  /** `home` and the direct conversations of those whom the config lists are read even before their first message. */
  async #markExpected(signal: AbortSignal): Promise<void> {
    const { adapter, home, context } = this.#bridge
    const opened = context.records<string>('opened')
    // A crash halfway through the list must not move the time from which the rest of it is read.
    const startedMs = await this.#starts.get(this.#listKey)
    const sentMs = startedMs ?? context.clock.now()
    if (startedMs === undefined) await this.#starts.put(this.#listKey, sentMs)
    const mark = (thread: string): Promise<void> =>
      this.#queue.run(thread, async () => {
        if (!(await this.#marks.get(thread))) await this.#marks.put(thread, { thread, sentMs })
      })
    if (home !== undefined) await mark(home)
    for (const account of this.#accounts) {
      if ((await opened.get(account)) !== undefined) continue
      const thread = await called(this.#bridge, async () => adapter.openDM?.(account), signal).catch(unlessPermanent)
      if (thread) await mark(thread)
      await opened.put(account, thread ?? '')
    }
  }

  /** A cue may come before the list has got to its conversation, and must not hide what was written there earlier. */
  async #markIfExpected(thread: string, { author }: Message): Promise<Mark | undefined> {
    const { adapter, home } = this.#bridge
    const isExpected = thread === home || (isDirect(adapter, thread) && this.#accounts.includes(author.userId))
    const sentMs = isExpected ? await this.#starts.get(this.#listKey) : undefined
    if (sentMs === undefined) return undefined
    // If that fails, so will the message, unless it is a stop.
    await this.#marks.put(thread, { thread, sentMs }).catch(() => {})
    return { thread, sentMs }
  }

  #catchUp(thread: string, signal: AbortSignal): Promise<void> {
    return this.#queue.run(thread, async () => {
      const mark = await this.#marks.get(thread)
      if (!mark) return
      // The thread may be gone, or closed to us.
      const read = await this.#unread(mark, signal).catch((error: unknown) =>
        isPermanent(error) ? [] : Promise.reject(error),
      )
      await this.#take(thread, read)
      await this.#advance(mark, read)
    })
  }

  async #unread({ thread, sentMs, id, firstId }: Mark, signal?: AbortSignal): Promise<Message[]> {
    const messages = await messagesSince(this.#bridge, thread, sentMs, signal)
    const channel = this.#bridge.adapter.channelIdFromThreadId(thread)
    const isFirst = (message: Message): boolean => message.id === firstId
    // The message that a thread was made from is in the thread's channel.
    if (firstId !== undefined && channel !== thread && !messages.some(isFirst)) {
      const first = (await messagesSince(this.#bridge, channel, sentMs, signal)).find(isFirst)
      if (first) messages.unshift(Object.assign(first, { threadId: thread }))
    }
    this.#bridge.context.setProblem('history', null)
    return messages.slice(messages.findIndex((message) => message.id === id) + 1)
  }

  async #take(thread: string, messages: readonly Message[], cue?: Message): Promise<void> {
    await takeInOrder(messages, async (message, ifStop) => {
      const read = this.#hearing.incoming(thread, message, message.id === cue?.id && cue.isMention)
      if (read) await this.#bridge.context.receive({ ...read, ifStop })
    })
  }

  async #advance({ thread, sentMs, id }: Mark, read: readonly Message[]): Promise<void> {
    const last = read.at(-1)
    if (last && (id === undefined || sentMsOf(last) >= sentMs))
      await this.#marks.put(thread, { thread, sentMs: sentMsOf(last), id: last.id })
  }
}
