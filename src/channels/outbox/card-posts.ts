import { withinTime } from '../../runtime/clock.ts'
import { traceOf } from '../../runtime/log.ts'
import { cardOf } from '../cards.ts'
import type { Channel, Posted } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import type { Hub, Placement } from '../hub.ts'
import { type Standing, standingOf } from '../lookup.ts'
import type { Courier } from './courier.ts'

const ERASE_TIME_MS = 10_000

async function changePlacements(hub: Hub, { subject, key }: Placement, next: Placement | null): Promise<void> {
  const { sessionId, ids } = subject
  for (const id of ids) {
    const others = (await hub.placements.get(id))?.cards.filter((card) => card.key !== key) ?? []
    const cards = next ? [...others, next] : others
    await (cards.length > 0 ? hub.placements.put(id, { sessionId, id, cards }, sessionId) : hub.placements.delete(id))
  }
}

/** The place is noted first, so that a card whose confirmation is lost is still redrawn when it is settled. */
export async function postCard(courier: Courier, placement: Placement, standing: Standing): Promise<Posted> {
  const { hub } = courier
  const { key, to, subject, text } = placement
  const channel = hub.channel(placement.channel)
  await changePlacements(hub, placement, placement)
  const card = cardOf(hub, channel, subject, standing, text)
  const posted = await courier.send(channel, { key, to, sessionId: subject.sessionId, card })
  await changePlacements(hub, placement, { ...placement, posted })
  return posted
}

export async function confirmQuestion({ host }: Hub, { subject, channel }: Placement): Promise<void> {
  await host.dispatch(subject.sessionId, { type: 'question_sent', questionId: subject.ids[0] ?? '', channel })
}

/** Brings each card about `id` up to date. One channel's failure doesn't keep the others waiting. */
export async function redraw(courier: Courier, id: string): Promise<void> {
  const cards = (await courier.hub.placements.get(id))?.cards ?? []
  const failures: unknown[] = []
  for (const placement of cards.toReversed()) await redrawOne(courier, placement).catch((error) => failures.push(error))
  if (failures.length > 0) throw failures[0]
}

async function redrawOne(courier: Courier, placement: Placement): Promise<void> {
  const { hub, signal } = courier
  const { key, to, atMs, posted, subject, text } = placement
  const channel: Channel = hub.channel(placement.channel)
  const card = cardOf(hub, channel, subject, await standingOf(hub.host, subject), text)
  try {
    if (channel.update)
      await courier.write(channel, to, async () => channel.update?.({ key, to, atMs, posted, card }, signal))
  } catch (error) {
    if (!isPermanent(error)) throw error
  }
  if (card.settled) await changePlacements(hub, placement, null)
}

/** Has each channel remove what it can of a session. A service that is down must not stand in the way of erasing. */
export async function eraseCards(hub: Hub, sessionId: string): Promise<void> {
  const { clock, log } = hub.host
  const open = await hub.openCards(({ subject }) => subject.sessionId === sessionId)
  for (const channel of hub.channels) {
    const erasing = channel.erase?.(
      sessionId,
      open.filter((card) => card.channel === channel.name),
    )
    // A silent channel's files are ours, so the erasure fails with them and can be repeated.
    if (channel.silent) await erasing
    else if (erasing) {
      await withinTime(clock, ERASE_TIME_MS, erasing).catch((error: unknown) =>
        log.warn({ channel: channel.name, sessionId, ...traceOf(error) }, 'The cards of a deleted session remain.'),
      )
    }
  }
  for (const placement of open) await changePlacements(hub, placement, null)
}
