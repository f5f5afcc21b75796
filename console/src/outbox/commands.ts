import type { Client, UnsentMessage } from 'turnwise/client'
import { SESSIONS, type Shelf } from '../app/shelf.ts'
import type { KeptAttachment } from '../composer/kept-files.ts'

export type Stop = NonNullable<Parameters<Client['stop']>[1]>

export type KeptMessage = Omit<UnsentMessage, 'attachments'> & { attachments?: KeptAttachment[] }

/** What is done to a waiting message. An edit that is followed by a release is one, so the old text cannot go. */
export interface Amendment {
  messageId: string
  text?: string
  release?: { whileBusy?: 'extend' }
  withdraw?: true
}

/** With `message` and `stop` both, it is a typed stop. An `amendment` with nothing but its id cancels an edit. */
export interface CommandContent {
  message?: KeptMessage
  stop?: Stop
  amendment?: Amendment
  /** Whether the session was not known to exist. */
  isOpening?: boolean
}

/** Something that the person has done, until the server has it. */
export interface UnsentCommand extends CommandContent {
  id: string
  /** It rises from one command of a session to the next, even if the clock doesn't. */
  sentMs: number
  /** It lay unsent for long, with no tab to show that, and may no longer be what its author wants. */
  isStale?: true
}

/** Why something was not done. It is kept until it has been read, since its session may not be open anywhere. */
export interface Setback {
  sessionId: string
  why: string
  commandId?: string
  /** Whether a message has gone back to the draft. */
  returnedMessage?: boolean
  isSeen?: true
}

export const SETBACK = 'setback'
/** Set when a message has made its session, for the page that it was sent from. */
export const OPENED = 'opened'

const COMMAND_KEY = /^(?:outbox|request)\//
const ANY_COMMAND_KEY = /^[^/]+\/(?:outbox|request)\//
const ANY_SETBACK_KEY = new RegExp(`^${SESSIONS}[^/]+/${SETBACK}$`)

/** A message that the first release stored has no id beside its own. */
type Stored = UnsentCommand | (Omit<UnsentCommand, 'id'> & { message: KeptMessage })

const keyOf = ({ id, message }: UnsentCommand): string => `${message ? 'outbox' : 'request'}/${id}`

const inOrder = new WeakMap<Stored[], UnsentCommand[]>()

/** A session's commands, oldest first. The list keeps its identity until it changes. */
export function commandsOn(shelf: Shelf): UnsentCommand[] {
  const stored = shelf.loadAll<Stored>(COMMAND_KEY)
  const commands =
    inOrder.get(stored) ??
    stored
      .map((command) => ('id' in command ? command : { ...command, id: command.message.id }))
      .sort((a, b) => a.sentMs - b.sentMs)
  inOrder.set(stored, commands)
  return commands
}

export const isKept = (shelf: Shelf, command: UnsentCommand): boolean =>
  commandsOn(shelf).some(({ id }) => id === command.id)

export const keep = (shelf: Shelf, command: UnsentCommand): void => shelf.save(keyOf(command), command)

export const drop = (shelf: Shelf, command: UnsentCommand): void => shelf.save(keyOf(command), undefined)

export function sessionsWithCommands(personsShelf: Shelf): string[] {
  const keys = personsShelf.keysUnder(SESSIONS).map((key) => key.slice(SESSIONS.length))
  const ids = keys.filter((key) => ANY_COMMAND_KEY.test(key)).map((key) => key.slice(0, key.indexOf('/')))
  return [...new Set(ids)].map(decodeURIComponent)
}

export const setbacksOn = (personsShelf: Shelf): Setback[] => personsShelf.loadAll(ANY_SETBACK_KEY)
