import { loadOf } from '../../core/messages/load.ts'
import type { Attachment, Message } from '../../core/vocabulary.ts'
import { inlined } from '../messages/attachments.ts'
import { readPatiently } from './store-reads.ts'
import type { Worker } from './worker.ts'
import type { WorkerSession } from './worker-session.ts'

interface Reading {
  /** It never rejects: a message that cannot be read stays where it is, and fails the step that gets it as input. */
  over: Promise<void>
  attachments?: Attachment[]
}

const hasContent = ({ attachments }: Message): boolean => attachments.some(({ bytes }) => bytes !== undefined)

/** The state has only references, and agents get `data:` URLs. This reads them for one worker. */
export class InputContents {
  readonly #session: WorkerSession
  readonly #worker: Worker
  readonly #onRead: () => void
  /** Of the messages that wait to be taken. By id, since an edit makes a new message with the same attachments. */
  #ahead: Map<string, Reading> | undefined

  constructor(session: WorkerSession, worker: Worker, onRead: () => void) {
    this.#session = session
    this.#worker = worker
    this.#onRead = onRead
  }

  /** Reads ahead for these messages, and lets go of all others. Gives them up to the first that is not read yet. */
  readAhead(waiting: readonly Message[]): readonly Message[] {
    const withContent = this.#fitting(waiting)
    const readings = withContent.map(
      (message) => [message.id, this.#ahead?.get(message.id) ?? this.#begin(message)] as const,
    )
    this.#ahead = readings.length > 0 ? new Map(readings) : undefined
    const firstUnread = withContent.find(({ id }) => !this.#ahead?.get(id)?.attachments)
    return firstUnread ? waiting.slice(0, waiting.indexOf(firstUnread)) : waiting
  }

  /** Messages that `readAhead` has just given, with their content. */
  withContent(messages: readonly Message[]): Message[] {
    return messages.map((message) => ({
      ...message,
      attachments: this.#ahead?.get(message.id)?.attachments ?? message.attachments,
    }))
  }

  /** These messages with their content, once all reading ahead is over too. Undefined if there is nothing to wait for. */
  read(messages: readonly Message[]): Promise<Message[]> | undefined {
    if (!this.#ahead && !messages.some(hasContent)) return undefined
    const fitting = this.#fitting(messages)
    const read = messages.map(async (message) =>
      fitting.includes(message) ? { ...message, attachments: await this.#attachmentsOf(message) } : message,
    )
    const ahead = [...(this.#ahead?.values() ?? [])].map(({ over }) => over)
    return Promise.all([Promise.all(read), ...ahead]).then(([inline]) => inline)
  }

  /**
   * Those with content that there is room for, which is all of them unless the session was filled under other limits.
   * The rest keep their references, which `readAttachment` takes.
   */
  #fitting(messages: readonly Message[]): Message[] {
    const { id, env } = this.#session
    const { undeliveredBytes } = env.config.limits
    const withContent = messages.filter(hasContent)
    let bytes = 0
    const fitting = withContent.filter((message, index) => {
      bytes += loadOf([message]).bytes
      return index === 0 || bytes <= undeliveredBytes
    })
    if (fitting.length < withContent.length)
      env.problems.showPassing(
        'input',
        `Over ${undeliveredBytes} bytes of attachments were waiting in the session "${id}". The agent got only references to the rest.`,
      )
    return fitting
  }

  #begin(message: Message): Reading {
    const keep = (attachments: Attachment[]): void => {
      reading.attachments = attachments
      this.#onRead()
    }
    const reading: Reading = { over: this.#attachmentsOf(message).then(keep, () => {}) }
    return reading
  }

  #attachmentsOf({ attachments }: Message): Promise<Attachment[]> {
    const { id: sessionId, env } = this.#session
    return readPatiently(env, this.#worker, () => inlined(env, sessionId, attachments))
  }
}
