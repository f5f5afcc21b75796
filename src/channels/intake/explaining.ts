import { fill } from '../../core/language/sentences.ts'
import { asJson } from '../../stores/store.ts'
import type { Channel, IncomingMessage } from '../channel.ts'
import type { ChannelsEnv } from '../env.ts'
import { OUTBOX, refusalEntry } from '../outbox/entries.ts'
import { TOLD, threadKey } from '../records.ts'

const ANSWERS_KEPT = 100

/** An event that a channel heard, and where to answer it. */
export interface EventToAnswer {
  id: string
  to: string
}

/** Answers an event with a sentence that belongs to no session, once however often the event comes. */
export function tell(env: ChannelsEnv, channel: Channel, origin: EventToAnswer, text: string): Promise<void> {
  const entry = refusalEntry(channel.name, origin, text, env.host.clock.now())
  const key = threadKey(channel.name, origin.to)
  return env.tellings.run(key, async () => {
    const told = (await env.told.get(key)) ?? []
    if (told.includes(entry.key)) return
    const sessionId =
      (await env.conversations.get(key))?.sessionIds.at(-1) ?? (await env.cardThreads.get(key))?.sessionId
    await env.host.store.putRecords([
      { space: OUTBOX, key: entry.key, value: asJson(entry) },
      { space: TOLD, key, sessionId, value: [...told, entry.key].slice(-ANSWERS_KEPT) },
    ])
    env.wake()
  })
}

/** Tells a person why their message or press was refused. */
export const explain = (env: ChannelsEnv, channel: Channel, origin: EventToAnswer, cause: string): Promise<void> =>
  tell(env, channel, origin, fill(env.sentences.notTaken, { cause }))

/** A sentence of ours, with its commands as the sender of this message has to type them. */
export const withCommandsFor = ({ commandPrefix = '/' }: IncomingMessage, sentence: string): string =>
  sentence.replace(/(?<!\S)\/(?=[a-z])/g, () => commandPrefix)
