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
export interface Content {
  message?: KeptMessage
  stop?: Stop
  amendment?: Amendment
  /** Whether the session was not known to exist. */
  isOpening?: boolean
}

/** Something that the person has done, until the server has it. */
export interface Entry extends Content {
  id: string
  /** It rises from one entry of a session to the next, even if the clock doesn't. */
  sentMs: number
  /** It lay unsent for long, with no tab to show that, and may no longer be what its author wants. */
  isStale?: true
}

/** Why something was not done. It is kept until it has been read, since its session may not be open anywhere. */
export interface Setback {
  sessionId: string
  why: string
  entryId?: string
  /** Whether a message has gone back to the draft. */
  returnedMessage?: boolean
  isSeen?: true
}

export const SETBACK = 'setback'
/** Set when a message has made its session, for the page that it was sent from. */
export const OPENED = 'opened'

const ENTRY_KEY = /^(?:outbox|request)\//
const ANY_ENTRY_KEY = /^[^/]+\/(?:outbox|request)\//
const ANY_SETBACK_KEY = new RegExp(`^${SESSIONS}[^/]+/${SETBACK}$`)

/** A message that the first release stored has no id beside its own. */
type Stored = Entry | (Omit<Entry, 'id'> & { message: KeptMessage })

const keyOf = ({ id, message }: Entry): string => `${message ? 'outbox' : 'request'}/${id}`

const inOrder = new WeakMap<Stored[], Entry[]>()

/** A session's entries, oldest first. The list keeps its identity until it changes. */
export function entriesOn(shelf: Shelf): Entry[] {
  const stored = shelf.loadAll<Stored>(ENTRY_KEY)
  const entries =
    inOrder.get(stored) ??
    stored
      .map((entry) => ('id' in entry ? entry : { ...entry, id: entry.message.id }))
      .sort((a, b) => a.sentMs - b.sentMs)
  inOrder.set(stored, entries)
  return entries
}

export const isKept = (shelf: Shelf, entry: Entry): boolean => entriesOn(shelf).some(({ id }) => id === entry.id)

export const keep = (shelf: Shelf, entry: Entry): void => shelf.save(keyOf(entry), entry)

export const drop = (shelf: Shelf, entry: Entry): void => shelf.save(keyOf(entry), undefined)

export function sessionsWithEntries(personsShelf: Shelf): string[] {
  const keys = personsShelf.keysUnder(SESSIONS).map((key) => key.slice(SESSIONS.length))
  const ids = keys.filter((key) => ANY_ENTRY_KEY.test(key)).map((key) => key.slice(0, key.indexOf('/')))
  return [...new Set(ids)].map(decodeURIComponent)
}

export const setbacksOn = (personsShelf: Shelf): Setback[] => personsShelf.loadAll(ANY_SETBACK_KEY)
