import { fill } from '../core/language/sentences.ts'
import type { Channel } from './channel.ts'
import { type Hub, TOLD, threadKey } from './hub.ts'
import { OUTBOX, refusalEntry } from './outbox/entries.ts'
import { asJson } from './records.ts'

const ANSWERS_KEPT = 100

/** An event that a channel heard, and where to answer it. */
export interface Origin {
  id: string
  to: string
}

/** Answers an event with a sentence that belongs to no session, once however often the event comes. */
export function tell(hub: Hub, channel: Channel, origin: Origin, text: string): Promise<void> {
  const entry = refusalEntry(channel.name, origin, text, hub.host.clock.now())
  const key = threadKey(channel.name, origin.to)
  return hub.tellings.run(key, async () => {
    const told = (await hub.told.get(key)) ?? []
    if (told.includes(entry.key)) return
    const sessionId =
      (await hub.conversations.get(key))?.sessionIds.at(-1) ?? (await hub.cardThreads.get(key))?.sessionId
    await hub.host.store.putRecords([
      { space: OUTBOX, key: entry.key, value: asJson(entry) },
      { space: TOLD, key, sessionId, value: [...told, entry.key].slice(-ANSWERS_KEPT) },
    ])
    hub.wake()
  })
}

/** Tells a person why their message or press was refused. */
export const explain = (hub: Hub, channel: Channel, origin: Origin, cause: string): Promise<void> =>
  tell(hub, channel, origin, fill(hub.sentences.notTaken, { cause }))
