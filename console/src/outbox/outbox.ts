import { type Client, hasCode, isTransient } from 'turnwise/client'
import { freshId, ifUnlocked } from '../app/plain-http.ts'
import type { Shelf } from '../app/shelf.ts'
import { subscribe } from '../app/storage.ts'
import { putBack } from '../composer/draft.ts'
import { removeContent } from '../composer/kept-files.ts'
import { messageOf } from '../ui/refusal.tsx'
import {
  type Amendment,
  type CommandContent,
  commandsOn,
  drop,
  isKept,
  type KeptMessage,
  keep,
  OPENED,
  SETBACK,
  type Setback,
  type Stop,
  sessionsWithCommands,
  type UnsentCommand,
} from './commands.ts'
import { amend, describeSetback, isDone, type SessionTarget, sendMessage } from './delivery.ts'

const STALE_AFTER_MS = 10 * 60_000
const STALE = 'It did not reach the server at the time, and is now over ten minutes old.'
/** When a tab last tried to send what is in the outbox. */
const ATTENDED = 'attended'

/** After a restart an overdue batch closes at once, so a stop must not be long in coming. */
const RETRY_EVERY_MS = 1000

/** Each goes beside an upload, and none starts while one before it has something to do. */
const LANES = ['stop', 'amendment', 'message'] as const
type Lane = (typeof LANES)[number]

const laneOf = ({ stop, amendment }: UnsentCommand): Lane => (stop ? 'stop' : amendment ? 'amendment' : 'message')

/** What is to be sent next of all of a session's commands. An amendment waits for the message that it is about. */
function nextOf(commands: UnsentCommand[]): UnsentCommand | undefined {
  const ready = commands.filter(({ amendment }) => !commands.some(({ id }) => id === amendment?.messageId))
  return LANES.flatMap((lane) => ready.filter((command) => laneOf(command) === lane))[0]
}

/**
 * One person's messages, stops and amendments, for all their sessions and tabs. Each is stored first, and then tried
 * by whichever tab is open until the server has answered. All tabs go by the one stored order and wait for each answer,
 * so that order holds. The locks only spare them doing the same twice.
 */
export class Outbox {
  readonly #client: Client
  readonly #shelf: Shelf
  readonly #signal: AbortSignal
  /** The lanes that this tab is at work on. */
  readonly #busy = new Set<string>()
  readonly #receiptListeners = new Set<(sessionId: string, message: KeptMessage) => void>()

  constructor(client: Client, shelf: Shelf, signal: AbortSignal) {
    this.#client = client
    this.#shelf = shelf
    this.#signal = signal
  }

  start(): void {
    // Not at once, since a change may be one of several that belong together.
    const unsubscribe = subscribe(() => queueMicrotask(() => this.#wake()))
    this.#signal.addEventListener('abort', unsubscribe)
    this.#wake()
  }

  /** With `stop`, it is a typed stop, which passes whatever is still on its way. */
  send(
    sessionId: string,
    content: Omit<KeptMessage, 'id'>,
    { stop, isOpening }: Omit<CommandContent, 'message'>,
  ): void {
    const message = { ...content, id: freshId() }
    const isBehind = commandsOn(this.#shelf.ofSession(sessionId)).length > 0
    this.#add(sessionId, { message, isOpening, stop: stop && isBehind ? this.#overtake(sessionId, stop) : undefined })
  }

  stop(sessionId: string): void {
    this.#add(sessionId, { stop: this.#overtake(sessionId, {}) })
  }

  amend(sessionId: string, amendment: Amendment): void {
    this.#add(sessionId, { amendment })
  }

  /** Tells of each message that this tab has got through, just before it leaves the outbox. */
  onReceipt(listener: (sessionId: string, message: KeptMessage) => void): () => void {
    this.#receiptListeners.add(listener)
    return () => this.#receiptListeners.delete(listener)
  }

  /** What a stop passes must not start the work anew: messages are held when they arrive, and none is released. */
  #overtake(sessionId: string, stop: Stop): Stop {
    const shelf = this.#shelf.ofSession(sessionId)
    const commands = commandsOn(shelf)
    for (const command of commands)
      if (command.amendment?.release)
        keep(shelf, { ...command, amendment: { ...command.amendment, release: undefined } })
    const unsentIds = commands.flatMap(({ message, stop }) => (message && !stop ? message.id : []))
    return unsentIds.length > 0 ? { ...stop, unsentIds } : stop
  }

  #add(sessionId: string, content: CommandContent): void {
    const shelf = this.#shelf.ofSession(sessionId)
    const sentMs = Math.max(Date.now(), (commandsOn(shelf).at(-1)?.sentMs ?? 0) + 1)
    shelf.save(SETBACK, undefined)
    keep(shelf, { ...content, id: content.message?.id ?? freshId(), sentMs })
  }

  #wake(): void {
    if (this.#signal.aborted) return
    for (const sessionId of sessionsWithCommands(this.#shelf)) {
      const next = nextOf(commandsOn(this.#shelf.ofSession(sessionId)))
      if (next) void this.#work(sessionId, laneOf(next))
    }
  }

  async #work(sessionId: string, lane: Lane): Promise<void> {
    const shelf = this.#shelf.ofSession(sessionId)
    const name = shelf.prefix + lane
    if (this.#busy.has(name)) return
    this.#busy.add(name)
    const isSettled = await ifUnlocked(name, async () => {
      this.#markStale()
      const next = nextOf(commandsOn(shelf))
      if (!next || laneOf(next) !== lane) return true
      await this.#attempt({ client: this.#client, sessionId, shelf, signal: this.#signal }, next).catch(() => {})
      return !isKept(shelf, next)
    })
    if (!isSettled) await new Promise((resolve) => setTimeout(resolve, RETRY_EVERY_MS))
    this.#busy.delete(name)
    this.#wake()
  }

  #markStale(): void {
    const nowMs = Date.now()
    const attendedMs = this.#shelf.load<number>(ATTENDED) ?? 0
    for (const sessionId of sessionsWithCommands(this.#shelf)) {
      const shelf = this.#shelf.ofSession(sessionId)
      for (const command of commandsOn(shelf))
        if (!command.isStale && nowMs - Math.max(command.sentMs, attendedMs) >= STALE_AFTER_MS)
          keep(shelf, { ...command, isStale: true })
    }
    this.#shelf.save(ATTENDED, nowMs)
  }

  /** It rejects, and leaves the command where it is, if no answer came. */
  async #attempt(target: SessionTarget, command: UnsentCommand): Promise<void> {
    const { client, sessionId, shelf } = target
    const { message, stop, amendment, isOpening, sentMs } = command
    let hasStopped = false
    try {
      if (command.isStale) throw new Error(STALE)
      if (stop) await client.stop(sessionId, stop)
      hasStopped = true
      // A message makes its session, so one that has waited could bring back a session that was deleted meanwhile.
      if (message && isOpening === false && Date.now() - sentMs >= RETRY_EVERY_MS)
        await client.view(sessionId, { turns: 1 })
      if (message) await sendMessage(target, message)
      if (amendment) await amend(target, amendment)
    } catch (error) {
      // It stays for their return, unless they have signed out.
      if (isTransient(error) || this.#signal.aborted || !isKept(shelf, command)) throw error
      if (hasCode(error, 'store_failed') && (stop || amendment?.withdraw))
        return this.#report(target, { why: error.message, commandId: command.id })
      // A typed stop that found nothing to stop yet goes in its turn.
      if (stop && message && !hasStopped) return keep(shelf, { ...command, stop: undefined })
      if (!(await isDone(target, command))) return this.#giveUp(target, command, messageOf(error))
    }
    this.#finish(target, command)
  }

  #finish({ sessionId, shelf }: SessionTarget, command: UnsentCommand): void {
    const { id, message, isOpening } = command
    if (message) for (const listener of this.#receiptListeners) listener(sessionId, message)
    if (isOpening) shelf.save(OPENED, true)
    if (shelf.load<Setback>(SETBACK)?.commandId === id) shelf.save(SETBACK, undefined)
    drop(shelf, command)
    removeContent(shelf, message?.attachments)
  }

  #giveUp(target: SessionTarget, command: UnsentCommand, reason: string): void {
    const { shelf } = target
    const { message, amendment } = command
    if (!isKept(shelf, command)) return
    if (message) {
      // What was done to it meanwhile comes back with it.
      const amending = commandsOn(shelf).filter((other) => other.amendment?.messageId === message.id)
      const edited = amending.findLast((other) => other.amendment?.text !== undefined)?.amendment
      putBack(shelf, { ...message, text: edited?.text ?? message.text })
      for (const other of amending) drop(shelf, other)
    } else if (amendment?.text !== undefined) putBack(shelf, { text: amendment.text })
    drop(shelf, command)
    const isCancelledEdit = amendment && amendment.text === undefined && !amendment.release && !amendment.withdraw
    if (!isCancelledEdit)
      this.#report(target, { why: describeSetback(command, reason), returnedMessage: message && !message.internal })
  }

  #report({ sessionId, shelf }: SessionTarget, setback: Omit<Setback, 'sessionId'>): void {
    if (setback.commandId && shelf.load<Setback>(SETBACK)?.commandId === setback.commandId) return
    shelf.save(SETBACK, { ...setback, sessionId } satisfies Setback)
  }
}
