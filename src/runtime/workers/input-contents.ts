import { TurnwiseError } from '../../core/errors.ts'
import type { Attachment, Message } from '../../core/vocabulary.ts'
import { inlined } from '../attachments.ts'
import { traceOf } from '../log.ts'
import type { Session } from '../session.ts'
import type { Worker } from './worker.ts'

const STORE_RETRY_MS = 1000

interface Reading {
  done: Promise<void>
  attachments?: Attachment[]
}

const hasContent = ({ attachments }: Message): boolean => attachments.some(({ bytes }) => bytes !== undefined)

/** The state has only references, and agents get `data:` URLs. This reads them for one worker, ahead of their use. */
export class InputContents {
  readonly #session: Session
  readonly #worker: Worker
  readonly #onReady: () => void
  /** By message id, since an edit makes a new message with the same attachments. */
  #readings: Map<string, Reading> | undefined

  constructor(session: Session, worker: Worker, onReady: () => void) {
    this.#session = session
    this.#worker = worker
    this.#onReady = onReady
  }

  /** Whether it can be given to the agent now. If not, its reading is under way. */
  isReady(message: Message): boolean {
    return !hasContent(message) || this.#readingOf(message).attachments !== undefined
  }

  /** Resolves when these messages, and all that were asked about before, are ready. Undefined if there are none. */
  load(messages: readonly Message[]): Promise<unknown> | undefined {
    const needed = messages.filter(hasContent).map((message) => this.#readingOf(message).done)
    if (!this.#readings) return undefined
    // One that cannot be read fails only the worker that it is delivered to.
    return Promise.all([...needed, Promise.allSettled([...this.#readings.values()].map(({ done }) => done))])
  }

  /** Messages that are ready, with their content. */
  inline(messages: readonly Message[]): readonly Message[] {
    const readings = this.#readings
    if (!readings) return messages
    return messages.map((message) => ({
      ...message,
      attachments: readings.get(message.id)?.attachments ?? message.attachments,
    }))
  }

  #readingOf(message: Message): Reading {
    this.#readings ??= new Map()
    const known = this.#readings.get(message.id)
    if (known) return known
    const reading: Reading = {
      done: this.#read(message).then((attachments) => {
        reading.attachments = attachments
        this.#onReady()
      }),
    }
    // Nobody awaits a message that only waits to be taken. It stays unread, and is the next step's input.
    reading.done.catch(() => {})
    this.#readings.set(message.id, reading)
    return reading
  }

  /** A failing store is waited out, as it is for commits, for as long as the worker's own time limit allows. */
  async #read({ attachments }: Message): Promise<Attachment[]> {
    const { id: sessionId, env } = this.#session
    for (;;) {
      try {
        return await inlined(env.store, sessionId, attachments)
      } catch (error) {
        if (!this.#worker.isRunning || (error instanceof TurnwiseError && error.code === 'not_found')) throw error
        env.log.warn({ sessionId, ...traceOf(error) }, 'An attachment could not be read. It will be tried again.')
      }
      await this.#pause()
    }
  }

  #pause(): Promise<void> {
    const { signal } = this.#worker
    return new Promise((resolve, reject) => {
      const cancel = this.#session.env.clock.after(STORE_RETRY_MS, () => {
        signal.removeEventListener('abort', giveUp)
        resolve()
      })
      function giveUp(): void {
        cancel()
        reject(signal.reason)
      }
      signal.addEventListener('abort', giveUp)
    })
  }
}
