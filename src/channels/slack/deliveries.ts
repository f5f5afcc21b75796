import type { ChannelContext } from '../channel.ts'
import { ifSlow, KeyedQueue } from '../waiting.ts'
import { type Hearing, isByPerson } from './hearing.ts'
import type { History } from './history.ts'
import { commandSchema, eventSchema, type MessageEvent, placeOf, pressSchema } from './payloads.ts'

/** Resolves after the commit, with what to answer Slack. If it rejects, Slack must get no confirmation. */
export type Deliver = (payload: unknown) => Promise<object | undefined>

/** Takes an event, a press or a slash command, which have the same payloads in Socket Mode and at a webhook. */
export function deliveriesTo(hearing: Hearing, history: History, context: ChannelContext): Deliver {
  const queue = new KeyedQueue()

  function takeEvent(event: MessageEvent): Promise<void> {
    const { thread, direct } = placeOf(event.channel, event.message ?? event.previous_message ?? event)
    const inTurn = queue.run(direct ?? thread, async () => {
      try {
        if (isByPerson(event)) {
          if (await hearing.joinsThread(event)) await history.readBeforeJoining(thread)
          else await history.readFirst(direct ?? thread, async () => direct !== undefined || context.isKnown(thread))
        }
        await hearing.event(event)
      } catch (error) {
        // Slack tries only three more times.
        history.fallBehind()
        throw error
      }
    })
    return ifSlow(context.clock, inTurn, () => hearing.early(event))
  }

  return async (payload) => {
    const event = eventSchema.safeParse(payload).data?.event
    if (event) await takeEvent(event)
    const press = pressSchema.safeParse(payload).data
    if (press) await hearing.press(press)
    const command = commandSchema.safeParse(payload).data
    const hint = command && (await hearing.command(command))
    return hint ? { response_type: 'ephemeral', text: hint } : undefined
  }
}
