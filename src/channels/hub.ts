import { causeOf, type ErrorCode, TurnwiseError } from '../core/errors.ts'
import type { Sentences } from '../extended-core.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import type { Channel, Records, SentCard, TakenThread } from './channel.ts'
import { ChannelError } from './channel-error.ts'
import type { HeardCommands } from './commands.ts'
import type { Conversation } from './conversations.ts'
import { type Entry, OUTBOX } from './outbox/entries.ts'
import { keyOf, recordsIn } from './records.ts'
import type { Subject } from './subjects.ts'
import { TAKE_OVER_SEQS, TAKEN_THREADS } from './take-over-records.ts'
import { Lines } from './waiting.ts'

export const CARDS = 'cards'
export const CONVERSATIONS = 'conversations'
export const TOLD = 'told'

/** The places where a subject's card is, or may be. It is kept under each of the subject's ids until it is settled. */
export interface Placements {
  sessionId: string
  id: string
  cards: Placement[]
}

export interface Placement extends SentCard {
  channel: string
  subject: Subject
  /** Whether it is in the operators' home, and not in the session's own thread. Older records don't say. */
  inHome?: boolean
  /** What it says of actions that have passed their gate, but may yet be sent back. */
  outcome?: string
}

/** What all parts of the channels plugin share. */
export class Hub {
  readonly host: PluginHost
  readonly channels: readonly Channel[]
  /** Where questions go, in order of preference. */
  readonly route: readonly Channel[]
  readonly sentences: Sentences
  readonly outbox: Records<Entry>
  readonly placements: Records<Placements>
  /** Cards that wait for nobody but may yet change: those of held messages, and those that have an `outcome`. */
  readonly quietCards: Records<Placements>
  /** When the store was last restored from a backup. */
  readonly restoredMs: number | undefined
  readonly conversations: Records<Conversation>
  /** The subject of each card, by its thread and by its own id. It outlives the card, so that a late reply starts no session. */
  readonly cardThreads: Records<Subject>
  /** The subject behind each button's reference. */
  readonly references: Records<Subject>
  readonly commands: Records<HeardCommands>
  /** The zones that people have chosen, by channel and account. */
  readonly timeZones: Records<string>
  /** The keys of each thread's latest answers that belong to no session. The outbox forgets them once they are sent. */
  readonly told: Records<string[]>
  readonly tellings = new Lines()
  readonly #takeOverSeqs: Records<number>
  readonly #takenThreads: Records<TakenThread & { channel: string }>
  /** Has the outbox looked at again, if this server is the one that sends. */
  wake: () => void = () => {}

  constructor(host: PluginHost, channels: readonly Channel[], route: readonly Channel[], restoredMs?: number) {
    this.restoredMs = restoredMs
    this.host = host
    this.channels = channels
    this.route = route
    this.sentences = host.sentences
    this.outbox = recordsIn(host.store, OUTBOX)
    this.placements = recordsIn(host.store, CARDS)
    this.quietCards = recordsIn(host.store, 'quiet-cards')
    this.conversations = recordsIn(host.store, CONVERSATIONS)
    this.cardThreads = recordsIn(host.store, 'card-threads')
    this.references = recordsIn(host.store, 'references')
    this.commands = recordsIn(host.store, 'commands')
    this.timeZones = recordsIn(host.store, 'time-zones')
    this.told = recordsIn(host.store, TOLD)
    this.#takeOverSeqs = recordsIn(host.store, TAKE_OVER_SEQS)
    this.#takenThreads = recordsIn(host.store, TAKEN_THREADS)
  }

  channel(name: string): Channel {
    const channel = this.channels.find((each) => each.name === name)
    if (!channel) throw new ChannelError('It is no longer in the config.')
    return channel
  }

  /** The cards that are not settled, each once. */
  async openCards(matches: (card: Placement) => boolean): Promise<Placement[]> {
    const cards = (await this.placements.all()).flatMap(({ cards }) => cards).filter(matches)
    return [...new Map(cards.map((card) => [card.key, card])).values()]
  }

  async takenThreads(name: string): Promise<TakenThread[]> {
    const all = await this.#takenThreads.all()
    return all.filter(({ channel }) => channel === name).map(({ thread, atMs }) => ({ thread, atMs }))
  }

  /** Whether a person took the session over after this entry arose, even if they have given it back. */
  async isTakenOverSince({ sessionId, seq }: Entry): Promise<boolean> {
    return sessionId !== undefined && seq < ((await this.#takeOverSeqs.get(sessionId)) ?? 0)
  }

  /** Runs a call of a channel, and shows its failure to operators until a call on the same topic succeeds. */
  async watched<Value>(name: string, topic: string, signal: AbortSignal, call: () => Promise<Value>): Promise<Value> {
    try {
      const value = await call()
      this.setProblem(name, topic, null)
      return value
    } catch (error) {
      if (!signal.aborted) this.setProblem(name, topic, `The channel "${name}" cannot ${topic}. ${causeOf(error)}`)
      throw error
    }
  }

  setProblem(name: string, topic: string, message: string | null): void {
    this.host.setProblem(`channel:${name}:${topic}`, message)
  }
}

export const threadKey = (channel: string, thread: string): string => `${channel} ${thread}`

/** For what is kept of one message, beside what is kept of threads. */
export const messageKey = (channel: string, id: string): string => threadKey(channel, keyOf(id))

export const cardKey = (channel: string, postId: string): string => threadKey(channel, keyOf('card', postId))

export const hasCode = (error: unknown, code: ErrorCode): boolean =>
  error instanceof TurnwiseError && error.code === code

/** Whether the runtime said no, so that trying again would change nothing. */
export const isRefusal = (error: unknown): error is TurnwiseError =>
  error instanceof TurnwiseError && !['store_failed', 'closed', 'overloaded'].includes(error.code)
