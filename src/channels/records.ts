import { createHash } from 'node:crypto'
import { present } from '../core/invariants.ts'
import type { Person } from '../core/vocabulary.ts'
import { asJson, type Store } from '../stores/store.ts'
import type { CardSubject } from './cards/subjects.ts'
import type { Records, SentCard } from './channel.ts'

// What the plugin keeps in the store: the spaces that several of its parts use, their shapes and their keys.

export const CARDS = 'cards'
export const CONVERSATIONS = 'conversations'
export const TOLD = 'told'
/** For each session, the `seq` of its latest take-over. It outlasts the giving back, as a waiting post may. */
export const TAKE_OVER_SEQS = 'take-over-seqs'
/** The threads in which a person has the floor now. */
export const TAKEN_THREADS = 'taken-threads'

/** What is kept of a thread or direct conversation. */
export interface Conversation {
  /** The sessions that it has had, the current one last. */
  sessionIds: string[]
  /** Who has written in it. */
  writers?: Person[]
  /** The one person of a direct conversation, as the channel gives them. */
  account?: Person
  /** In older records: the names of its writers, and whether an operator is its only reader. */
  people?: string[]
  confidential?: boolean
}

/** The commands that were given in a thread. They leave no message in the session that would show a redelivery. */
export interface HeardCommands {
  messageIds: string[]
  /** When the latest was written, by the service's clock. */
  sentMs?: number
}

/** The places where a subject's card is, or may be. It is kept under each of the subject's ids until it is settled. */
export interface Placements {
  sessionId: string
  id: string
  cards: Placement[]
}

export interface Placement extends SentCard {
  channel: string
  subject: CardSubject
  /** Whether it is in the operators' home, and not in the session's own thread. Older records don't say. */
  inHome?: boolean
  /** What it says of actions that have passed their gate, but may yet be sent back. */
  outcome?: string
}

export const currentSessionId = ({ sessionIds }: Conversation): string =>
  present(sessionIds.at(-1), "a conversation's current session")

/** One space of the store's records, typed. */
export function recordsIn<Value>(store: Store, space: string): Records<Value> {
  const read = async (key?: string): Promise<Value[]> =>
    (await store.records(space, key)).map(({ value }) => value as Value)
  return {
    get: async (key) => (await read(key))[0],
    all: () => read(),
    put: (key, value, sessionId) => store.putRecords([{ space, key, sessionId, value: asJson(value) }]),
    delete: (key) => store.putRecords([{ space, key, value: null }]),
  }
}

/** A short key that is always the same for the same parts, and gives none of them away. */
export const keyOf = (...parts: (string | number)[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32)

export const threadKey = (channel: string, thread: string): string => `${channel} ${thread}`

/** For what is kept of one message, beside what is kept of threads. */
export const messageKey = (channel: string, id: string): string => threadKey(channel, keyOf(id))

export const cardKey = (channel: string, postId: string): string => threadKey(channel, keyOf('card', postId))
