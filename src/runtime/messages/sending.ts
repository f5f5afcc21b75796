import { refuse } from '../../core/errors.ts'
import { isListeningForStop } from '../../core/floor/stopping.ts'
import { present } from '../../core/invariants.ts'
import { loadOf } from '../../core/messages/load.ts'
import { asKnownIn, refuseName } from '../../core/people/admission.ts'
import type { NewSession } from '../../core/session/creation.ts'
import type { SessionEvent } from '../../extended-core.ts'
import { namedOperator } from '../people/accounts.ts'
import type { TakenMessage } from '../plugins/hooks.ts'
import { newSession, ownerFor } from '../sessions/new-session.ts'
import type { Session } from '../sessions/session.ts'
import type { CheckedMessage, Origin, Receipt } from './checking.ts'
import { adaptiveWindow } from './pacing.ts'
import { brings, findMessage, isSame } from './repeats.ts'
import { NOT_SCREENED, screen } from './screening.ts'
import { isSentOn, resolveAddresses } from './sending-on.ts'

/** Accepts a message once, however often it is sent. */
export async function send(
  session: Session,
  message: CheckedMessage,
  { sentMs, predatesRestore, ...origin }: Origin = {},
): Promise<Receipt> {
  const { env } = session
  const { id } = message
  let releaseReserved: (() => void) | undefined
  // The commit is awaited outside the line, so that a burst shares one.
  const decided = session.arrivals.inOrder(async () => {
    const earlier = message.mayBeKnown ? await findMessage(session, id) : undefined
    if (earlier) return { earlier }
    const { by, author, internal, text, contents, now, whileBusy, reportsTyping } = message
    if (author !== undefined && (await namedOperator(env.store, author))) refuseName(author)
    const isForAgent = !internal && !session.head.takenOver
    if (isForAgent && env.stepSlots.waiting >= env.config.limits.waitingSteps && !isListeningForStop(session.head)) {
      refuse(
        'overloaded',
        'Too many turns are waiting for the agent, so this message was not accepted. Try again in a moment.',
      )
    }
    const attachments = message.attachments.some(isSentOn)
      ? await resolveAddresses(session, message)
      : message.attachments
    const asking = env.quotas.requireRoom(session.head, by, loadOf([{ text, attachments }]))
    if (asking) await asking
    const reserving = session.head.seq === 0 && env.quotas.reserveSession(by)
    if (reserving) releaseReserved = await reserving
    const windowMs = internal ? undefined : await adaptiveWindow(session, message, origin.channel)
    const ifNew = session.head.seq === 0 ? newSession(env, { ...origin, owner: ownerFor(by) }) : undefined
    const taking = !internal && author === undefined && takeByPlugin(session, message, ifNew)
    const taken = taking ? await taking : undefined
    const { finding, basis } = internal ? NOT_SCREENED : screen(session, id, text)
    const command = {
      type: 'send',
      id,
      by,
      author,
      via: origin.channel?.name,
      thread: origin.channel?.thread,
      internal,
      text,
      attachments,
      now,
      whileBusy,
      reportsTyping,
      sentMs,
      predatesRestore,
      windowMs,
      finding,
      basis,
      pluginReply: taken?.reply,
      ifNew,
    } as const
    const survives = (events: readonly SessionEvent[]): boolean => !events.some((event) => brings(event, id))
    const records = taken && ((events: readonly SessionEvent[]) => (events.some(wasUsedByPlugin) ? taken.records : []))
    return { committed: session.dispatch(command, { survives, contents, records }) }
  })
  try {
    const { committed, earlier } = await decided
    const events = (await committed) ?? []
    env.quotas.count(session.head, message.by, events)
    const received =
      earlier ??
      present(
        events.find((event) => event.type === 'message_received'),
        "the message's event",
      )
    if (earlier && !isSame(earlier, message, session))
      refuse('id_reused', `The id "${id}" belongs to a different message. Send this one with a new id.`)
    return { id, number: received.number, duplicate: earlier !== undefined }
  } finally {
    releaseReserved?.()
    session.arrivals.screenings.delete(id)
  }
}

const wasUsedByPlugin = (event: SessionEvent): boolean => event.type === 'message_received' && event.control === 'note'

function takeByPlugin(
  session: Session,
  { text, by }: CheckedMessage,
  ifNew?: NewSession,
): Promise<TakenMessage | undefined> | undefined {
  const take = session.env.plugins.all.find(({ takerOf }) => takerOf)?.takerOf?.(session.head, text)
  // An earlier command's records must be in the store before they are read.
  return (
    take &&
    Promise.resolve(session.commitPending()).then(() => {
      const state = ifNew
        ? { ...session.head, owner: ifNew.owner ?? null, channel: ifNew.channel ?? null }
        : session.head
      return take(state, asKnownIn(state, by))
    })
  )
}
