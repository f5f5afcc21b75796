import { messagesOf } from '../../core/messages/batching.ts'
import type { SessionState } from '../../core/state/index.ts'
import type { Batch } from '../../core/state/messages.ts'
import type { Message } from '../../core/vocabulary.ts'
import type { Command, SessionEvent } from '../../extended-core.ts'
import { traceOf } from '../log.ts'
import { onBehalfOf } from './attribution.ts'
import { InputContents } from './input-contents.ts'
import type { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

interface Source {
  /** The batches that this worker may take. */
  unread(state: SessionState): Batch[]
  /** The command that delivers messages to it. */
  claim(messageIds: string[]): Command
  /** Messages that were delivered to it before it started. */
  initial?: readonly Message[]
}

/** Agents get copies, so that nothing they do can reach the session's state. */
export const copyMessages = (messages: readonly Message[]): Message[] =>
  messages.map((message) => ({ ...message, attachments: message.attachments.map((attachment) => ({ ...attachment })) }))

/** Hands a running step or tool the messages that extend its turn. */
export class Inbox {
  readonly #session: WorkerSession
  readonly #worker: Worker
  readonly #source: Source
  readonly #contents: InputContents
  readonly #listeners = new Set<() => void>()
  #initial: readonly Message[]
  #announced: readonly Message[] = []
  #claiming: Promise<unknown> | undefined

  constructor(session: WorkerSession, worker: Worker, source: Source) {
    this.#session = session
    this.#worker = worker
    this.#source = source
    this.#initial = source.initial ?? []
    this.#contents = new InputContents(session, worker, () => this.observe())
  }

  /** A step's input with its attachments' content. Undefined if neither it nor a waiting message has any. */
  readInput(input: readonly Message[]): Promise<Message[]> | undefined {
    this.#available()
    return this.#contents.read(input)
  }

  /** The same for the initial messages. It must be over before anything is taken. */
  readInitial(): Promise<void> | undefined {
    return this.readInput(this.#initial)?.then((messages) => {
      this.#initial = messages
    })
  }

  take(): Message[] {
    const fresh = this.#available()
    const taken = [...this.#initial, ...this.#contents.withContent(fresh)]
    this.#initial = []
    if (fresh.length > 0) {
      const ids = fresh.map(({ id }) => id)
      const survives = (events: readonly SessionEvent[]): boolean =>
        !events.some(
          (event) =>
            event.type === 'messages_held' ||
            event.type === 'batch_redirected' ||
            ('id' in event && ids.some((id) => id === event.id)),
        )
      const claimed = this.#session.dispatch(this.#source.claim(ids), { survives }).catch(() => this.#abandon())
      this.#claiming = Promise.all([this.#claiming, claimed])
    }
    return copyMessages(taken)
  }

  /**
   * Resolves once all that was taken is recorded as delivered, or else the worker is aborted. A worker that finished
   * sooner could not be, and its messages would be served again. Undefined if it took nothing.
   */
  get claiming(): Promise<unknown> | undefined {
    return this.#claiming
  }

  listen(listener: () => void): () => void {
    this.#listeners.add(listener)
    if (this.#initial.length > 0 || this.#available().length > 0) this.#call(listener)
    return () => void this.#listeners.delete(listener)
  }

  observe(): void {
    const available = this.#available()
    if (this.#listeners.size === 0) return
    const isNews = available.some((message) => !this.#announced.includes(message))
    this.#announced = available
    if (isNews) for (const listener of this.#listeners) this.#call(listener)
  }

  /** The worker knows what the log doesn't, and must not go on. Its session learns of that only with a decision. */
  #abandon(): void {
    this.#worker.abort()
    this.#session.tell({ type: 'tick' })
  }

  /** Taking cannot wait, so a message is held back, with those behind it, until its content is read. This starts that. */
  #available(): readonly Message[] {
    return this.#contents.readAhead(this.#waiting())
  }

  /** Only what is committed, and that no later decision has edited, withdrawn or taken. */
  #waiting(): readonly Message[] {
    const { committed, head } = this.#session
    if (!this.#worker.isRunning || head.batches.length === 0) return []
    const safe = new Set(messagesOf(this.#source.unread(committed)))
    const unread = messagesOf(this.#source.unread(head))
    const firstUnsafe = unread.findIndex((message) => !safe.has(message))
    return firstUnsafe < 0 ? unread : unread.slice(0, firstUnsafe)
  }

  #call(listener: () => void): void {
    Promise.resolve()
      .then(() =>
        this.#worker.isRunning && this.#listeners.has(listener) ? onBehalfOf(this.#worker, listener) : undefined,
      )
      .catch((error: unknown) =>
        this.#session.env.log.warn({ sessionId: this.#session.id, ...traceOf(error) }, 'An input listener threw.'),
      )
  }
}
