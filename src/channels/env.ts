import { causeOf } from '../core/errors.ts'
import type { Sentences } from '../extended-core.ts'
import type { PluginHost } from '../runtime/plugins/plugin.ts'
import type { CardSubject } from './cards/subjects.ts'
import type { Channel, Records, TakenThread } from './channel.ts'
import { ChannelError } from './channel-error.ts'
import { OUTBOX, type OutboxEntry } from './outbox/entries.ts'
import {
  CARDS,
  CONVERSATIONS,
  type Conversation,
  type HeardCommands,
  type Placement,
  type Placements,
  recordsIn,
  TAKE_OVER_SEQS,
  TAKEN_THREADS,
  TOLD,
} from './records.ts'
import { KeyedQueue } from './waiting.ts'

/** What all parts of the channels plugin share. */
export class ChannelsEnv {
  readonly host: PluginHost
  readonly channels: readonly Channel[]
  /** Where questions go, in order of preference. */
  readonly route: readonly Channel[]
  readonly sentences: Sentences
  readonly outbox: Records<OutboxEntry>
  readonly placements: Records<Placements>
  /** Cards that wait for nobody but may yet change: those of held messages, and those that have an `outcome`. */
  readonly quietCards: Records<Placements>
  /** When the store was last restored from a backup. */
  readonly restoredMs: number | undefined
  readonly conversations: Records<Conversation>
  /** The subject of each card, by its thread and by its own id. It outlives the card, so that a late reply starts no session. */
  readonly cardThreads: Records<CardSubject>
  /** The subject behind each button's reference. */
  readonly references: Records<CardSubject>
  readonly commands: Records<HeardCommands>
  /** The zones that people have chosen, by channel and account. */
  readonly timeZones: Records<string>
  /** The keys of each thread's latest answers that belong to no session. The outbox forgets them once they are sent. */
  readonly told: Records<string[]>
  readonly tellings = new KeyedQueue()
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

  /** The cards about `id` that may yet change, whether or not they wait for anybody. */
  async cardsAbout(id: string): Promise<Placement[]> {
    return [await this.quietCards.get(id), await this.placements.get(id)].flatMap((found) => found?.cards ?? [])
  }

  async takenThreads(name: string): Promise<TakenThread[]> {
    const all = await this.#takenThreads.all()
    return all.filter(({ channel }) => channel === name).map(({ thread, atMs }) => ({ thread, atMs }))
  }

  /** Whether a person took the session over after this entry arose, even if they have given it back. */
  async isTakenOverSince({ sessionId, seq }: OutboxEntry): Promise<boolean> {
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

  setProblem(name: string, topic: string, message: string | null, level?: 'error' | 'warn'): void {
    this.host.setProblem(`channel:${name}:${topic}`, message, level)
  }
}
