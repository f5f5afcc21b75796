import { hasCode } from '../core/errors.ts'
import type { SessionEvent } from '../extended-core.ts'
import type { EditInput, MessageInput, PageInput, StopInput } from '../runtime/inputs.ts'
import type { Receipt } from '../runtime/messages/checking.ts'
import { reduceView } from '../view/reduce.ts'
import type { Delta, SessionView } from '../view/types.ts'
import { withEarlier } from '../view/window.ts'
import { Backoff, sleep } from './backoff.ts'
import { isTransient } from './errors.ts'
import { type Http, sessionPath, withQuery } from './http.ts'
import { newId, type OutgoingMessages } from './outgoing.ts'
import { readStream, withStreamSlot } from './stream.ts'
import { stopMeantBy } from './typed-stop.ts'
import type { FollowOptions, SessionSnapshot } from './types.ts'

const POLL_MS = 1000
/** Further behind than this, a fresh view is cheaper than the events. */
const MOST_MISSED_EVENTS = 5000

/** What a live session asks of its client. */
interface SessionRequests {
  view(sessionId: string, page: PageInput): Promise<SessionView>
  log(sessionId: string, range: { after?: number }): Promise<SessionEvent[]>
  stop(sessionId: string, input: StopInput): Promise<unknown>
}

/** A session's view, kept current for as long as anybody subscribes. */
export class LiveSession {
  readonly id: string
  readonly #client: SessionRequests
  readonly #http: Http
  readonly #outgoing: OutgoingMessages
  readonly #turns: number | undefined
  readonly #listeners = new Set<(snapshot: SessionSnapshot) => void>()
  #snapshot: SessionSnapshot = { view: null, connection: 'connecting', error: null, unsent: [] }
  #following: AbortController | undefined
  #reportsTyping: true | undefined

  /** @internal Use `client.follow`. */
  constructor(client: SessionRequests, http: Http, outgoing: OutgoingMessages, id: string, { turns }: FollowOptions) {
    this.id = id
    this.#client = client
    this.#http = http
    this.#outgoing = outgoing
    this.#turns = turns
  }

  /** It keeps its identity until something changes, and so does each part of it. */
  get snapshot(): SessionSnapshot {
    return this.#snapshot
  }

  /** Calls the listener after each change, until the returned function is called. The listener must not throw. */
  subscribe(listener: (snapshot: SessionSnapshot) => void): () => void {
    this.#listeners.add(listener)
    if (!this.#following) this.#connect()
    return () => {
      this.#listeners.delete(listener)
      if (this.#listeners.size > 0) return
      this.#following?.abort()
      this.#following = undefined
    }
  }

  /**
   * As `client.send`, and the message is among `unsent` until the view shows it or it is refused. A bare "stop" does not
   * wait behind messages that are still on their way, and those are held when they arrive.
   */
  async send(input: MessageInput, signal?: AbortSignal): Promise<Receipt> {
    const message = { reportsTyping: this.#reportsTyping, ...input, id: input.id ?? newId() }
    const others = (): SessionSnapshot['unsent'] => this.#snapshot.unsent.filter(({ id }) => id !== message.id)
    this.#set({ unsent: [...others(), message] })
    try {
      const receipt = await this.#outgoing.send(this.id, message, signal, this.#stopAhead(message))
      // The first copy may be older than the view's window.
      if (receipt.duplicate) this.#set({ unsent: others() })
      const { connection } = this.#snapshot
      if (this.#following && (connection === 'missing' || connection === 'reconnecting')) this.#connect()
      return receipt
    } catch (error) {
      this.#set({ unsent: others() })
      throw error
    }
  }

  /** Call it on each keystroke, with whether there is any text. The person's batch stays open while they type. */
  typing(hasText = true): void {
    this.#reportsTyping = true
    if (hasText) this.#outgoing.typistOf(this.id).keystroke(this.#snapshot.view !== null)
  }

  /**
   * Keeps a waiting message from being delivered until `edit` or `cancelEdit`. The function that it gives only stops
   * renewing the hold, which then lapses.
   */
  holdForEditing(messageId: string): () => void {
    return this.#outgoing.editHolds.take(this.id, messageId)
  }

  /** As `client.edit`, and it ends the hold unless it is refused. */
  edit(messageId: string, input: EditInput): Promise<void> {
    return this.#outgoing.editHolds.save(this.id, messageId, input)
  }

  /** Ends the hold, and lets the message go as it is. */
  cancelEdit(messageId: string): Promise<void> {
    return this.#outgoing.editHolds.cancel(this.id, messageId)
  }

  /** Puts the turns before the view's first in front of it, if there are any. */
  async loadEarlier(): Promise<void> {
    const before = this.#snapshot.view?.earlier
    if (before) await this.#loadBefore(before, this.#turns)
  }

  /** Makes the view reach back to this turn, such as the one that a search has found. */
  async loadFrom(turn: number): Promise<void> {
    for (let before = this.#snapshot.view?.earlier; before && before > turn; before = this.#snapshot.view?.earlier)
      await this.#loadBefore(before, before - turn)
  }

  async #loadBefore(before: number, turns: number | undefined): Promise<void> {
    const page = await this.#client.view(this.id, { turns, before })
    const { view } = this.#snapshot
    if (view?.earlier === before) this.#set({ view: withEarlier(view, page) })
  }

  /** Says whether it stopped the session. If it could not, the message does so in its turn. */
  async #stopAhead(message: MessageInput): Promise<boolean> {
    const stop = this.#outgoing.unsentIds(this.id).length > 0 && stopMeantBy(message, this.#snapshot.view)
    if (!stop) return false
    return this.#client.stop(this.id, stop).then(
      () => true,
      () => false,
    )
  }

  #connect(): void {
    this.#following?.abort()
    this.#following = new AbortController()
    void this.#follow(this.#following.signal)
  }

  async #follow(signal: AbortSignal): Promise<void> {
    const backoff = new Backoff()
    while (!signal.aborted) {
      try {
        await this.#load(signal)
        const stream = (): Promise<void> => this.#stream(signal, backoff)
        while (!signal.aborted && !(await withStreamSlot(this.#http.url, stream))) await this.#poll(signal)
      } catch (error) {
        if (signal.aborted) return
        if (hasCode(error, 'not_found')) this.#set({ view: null, connection: 'missing' })
        else if (isTransient(error) || hasCode(error, 'store_failed')) this.#set({ connection: 'reconnecting' })
        else return this.#set({ connection: 'failed', error: error as Error })
      }
      await backoff.wait(signal)
    }
  }

  /** Keeps the view that it has if the events can bring that up to date: the id may name another session by now. */
  async #load(signal: AbortSignal): Promise<void> {
    const read = (turns?: number): Promise<SessionView> =>
      this.#http.json('GET', withQuery(sessionPath(this.id), { turns }), undefined, signal)
    const known = this.#snapshot.view
    if (known) {
      const { createdAt, seq } = await read(1)
      if (createdAt === known.createdAt && seq >= known.seq && seq - known.seq <= MOST_MISSED_EVENTS) return
    }
    const view = await read(this.#turns)
    if (!signal.aborted) this.#set({ view, connection: 'connecting', error: null })
  }

  async #stream(signal: AbortSignal, backoff: Backoff): Promise<void> {
    const path = withQuery(sessionPath(this.id, 'events'), { after: this.#snapshot.view?.seq, deltas: true })
    for await (const updates of readStream<SessionEvent | Delta>(this.#http, path, signal)) {
      backoff.reset()
      if (!signal.aborted) this.#apply(updates)
    }
    if (!signal.aborted) this.#set({ connection: 'reconnecting' })
  }

  async #poll(signal: AbortSignal): Promise<void> {
    const events = await this.#client.log(this.id, { after: this.#snapshot.view?.seq })
    if (!signal.aborted) this.#apply(events)
    await sleep(POLL_MS, signal)
  }

  #apply(updates: (SessionEvent | Delta)[]): void {
    const { view, connection } = this.#snapshot
    if (view && updates.length > 0) this.#set({ view: reduceView(view, updates), connection: 'live' })
    else if (connection !== 'live') this.#set({ connection: 'live', error: null })
  }

  #set(change: Partial<SessionSnapshot>): void {
    const next = { ...this.#snapshot, ...change }
    const isShown = ({ id }: { id: string }): boolean => next.view?.messages.some((shown) => shown.id === id) ?? false
    if (next.unsent.some(isShown)) next.unsent = next.unsent.filter((message) => !isShown(message))
    this.#snapshot = next
    for (const listener of this.#listeners) listener(next)
  }
}
