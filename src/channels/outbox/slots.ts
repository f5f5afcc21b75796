import type { ChannelsEnv } from '../env.ts'
import type { OutboxEntry } from './entries.ts'
import { channelFor } from './escalation.ts'
import type { EntryCache } from './sends.ts'

const ATTEMPTS_PER_CHANNEL = 64
/** A backlog of receipts must leave room for replies. */
const REACTIONS_PER_CHANNEL = 16
/** Stands for the channel of an entry that has nothing left to write. No channel can have this name. */
const NO_CHANNEL = ''

/**
 * Bounds how many attempts run at once. An attempt keeps its slot while it waits for a rate limit or a slow service, so
 * each channel has slots of its own, and cannot delay another.
 */
export class ChannelPlaces {
  readonly #takenByPool = new Map<string, number>()

  /** Takes a slot of each of these channels, and gives the function that frees them. Undefined if one has none left. */
  take({ task }: OutboxEntry, channels: readonly string[]): (() => void) | undefined {
    const pools = (channels.length > 0 ? channels : [NO_CHANNEL]).flatMap((channel) => [
      { name: channel, size: ATTEMPTS_PER_CHANNEL },
      ...(task.kind === 'reaction' ? [{ name: `${channel} reactions`, size: REACTIONS_PER_CHANNEL }] : []),
    ])
    if (pools.some(({ name, size }) => this.#taken(name) >= size)) return undefined
    const count = (change: number): void => {
      for (const { name } of pools) this.#takenByPool.set(name, this.#taken(name) + change)
    }
    count(1)
    return () => count(-1)
  }

  #taken(pool: string): number {
    return this.#takenByPool.get(pool) ?? 0
  }
}

/** The names of the channels that an attempt at this entry would write to. */
export async function channelsWrittenBy(env: ChannelsEnv, entry: OutboxEntry, cache: EntryCache): Promise<string[]> {
  const { task } = entry
  if ('channel' in task) return [task.channel]
  if (task.kind === 'escalate') {
    const channel = channelFor(env, entry, task.subject)
    return channel ? [channel.name] : []
  }
  cache.cardChannels ??= [...new Set((await env.cardsAbout(task.id)).map(({ channel }) => channel))]
  return cache.cardChannels
}
