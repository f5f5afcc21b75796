import { fill } from '../core/sentences.ts'
import type { Channel } from './channel.ts'
import type { Hub } from './hub.ts'
import { refusalEntry } from './outbox/entries.ts'

/** An event that a channel heard, and where to answer it. */
export interface Origin {
  id: string
  to: string
}

/** Answers an event with a sentence that belongs to no session. */
export async function tell(hub: Hub, channel: Channel, origin: Origin, text: string): Promise<void> {
  const entry = refusalEntry(channel.name, origin, text, hub.host.clock.now())
  if (await hub.outbox.get(entry.key)) return
  await hub.outbox.put(entry.key, entry)
  hub.wake()
}

/** Tells a person why their message or press was refused. */
export const explain = (hub: Hub, channel: Channel, origin: Origin, cause: string): Promise<void> =>
  tell(hub, channel, origin, fill(hub.sentences.notTaken, { cause }))
