import { cardOf } from '../cards.ts'
import type { Posted, Records, SentCard } from '../channel.ts'
import { isPermanent } from '../channel-error.ts'
import { isBoundTo } from '../conversations.ts'
import type { Hub, Placement, Placements } from '../hub.ts'
import { type Standing, shownTo, standingOf, stateOf } from '../lookup.ts'
import { readerOfThread } from '../readers.ts'
import { isOtherShowing } from '../showings.ts'
import type { Courier, IsWanted } from './courier.ts'

const recordsOf = (hub: Hub, { subject, outcome }: Placement): Records<Placements> =>
  subject.kind === 'held' || outcome !== undefined ? hub.quietCards : hub.placements

async function changePlacements(hub: Hub, placement: Placement, next: Placement | null): Promise<void> {
  const { key, subject } = placement
  const { sessionId, ids } = subject
  const records = recordsOf(hub, placement)
  for (const id of ids) {
    const others = (await records.get(id))?.cards.filter((card) => card.key !== key) ?? []
    const cards = next ? [...others, next] : others
    await (cards.length > 0 ? records.put(id, { sessionId, id, cards }, sessionId) : records.delete(id))
  }
}

/** The place is noted first, so that a card whose confirmation is lost is still redrawn when it is settled. */
export async function postCard(
  courier: Courier,
  placement: Placement,
  standing: Standing,
  isWanted?: IsWanted,
): Promise<Posted | undefined> {
  const { hub } = courier
  const { key, to, subject } = placement
  const channel = hub.channel(placement.channel)
  if (subject.kind === 'undo') await settleEarlierShowings(courier, placement)
  await changePlacements(hub, placement, placement)
  const card = cardOf(hub, placement, standing)
  const posted = await courier.send(channel, { key, to, sessionId: subject.sessionId, card }, isWanted)
  if (posted) await changePlacements(hub, placement, { ...placement, posted })
  return posted
}

/** A window that a message held is announced again, with no event that ends the earlier one. */
async function settleEarlierShowings(courier: Courier, { subject }: Placement): Promise<void> {
  for (const id of subject.ids) {
    const cards = (await courier.hub.placements.get(id))?.cards ?? []
    // A failure must not keep the new card back. The old one is redrawn again when the action is decided.
    for (const card of cards) if (card.subject.seq !== subject.seq) await redrawOne(courier, card).catch(() => {})
  }
}

export async function confirmQuestion({ host }: Hub, { subject, channel }: Placement): Promise<void> {
  await host.dispatch(subject.sessionId, { type: 'question_sent', questionId: subject.ids[0] ?? '', channel })
}

/** Brings each card about `id` up to date. One channel's failure doesn't keep the others waiting. */
export async function redraw(courier: Courier, id: string): Promise<void> {
  const { placements, quietCards } = courier.hub
  const cards = [await quietCards.get(id), await placements.get(id)].flatMap((found) => found?.cards ?? [])
  const failures: unknown[] = []
  for (const placement of cards.toReversed()) await redrawOne(courier, placement).catch((error) => failures.push(error))
  if (failures.length > 0) throw failures[0]
}

async function redrawOne(courier: Courier, placement: Placement): Promise<void> {
  const { hub, signal } = courier
  const { key, to, atMs, posted, subject } = placement
  const channel = hub.channel(placement.channel)
  const inHome =
    placement.inHome ?? !isBoundTo(await stateOf(hub.host, subject.sessionId), { channel: channel.name, thread: to })
  const whole = await standingOf(hub.host, subject)
  const shown = inHome ? whole : await shownTo(hub.host, subject, whole, await readerOfThread(hub, channel, to))
  const card = cardOf(hub, { ...placement, inHome }, shown)
  const hasChanged =
    subject.kind === 'held' ? card.settled : placement.outcome === undefined || placement.outcome !== card.note
  try {
    if (channel.update && hasChanged)
      await courier.write(channel, to, async () => channel.update?.({ key, to, atMs, posted, card }, signal))
  } catch (error) {
    if (!isPermanent(error)) throw error
  }
  if (!card.settled) return
  const mayBeSentBack = whole.actions.some(
    (action) => action.passed && !action.endedAt && !isOtherShowing(subject, action),
  )
  const passed = { ...placement, outcome: card.note }
  if (mayBeSentBack) await changePlacements(hub, passed, passed)
  if (!mayBeSentBack || placement.outcome === undefined) await changePlacements(hub, placement, null)
}

/** Erases what channels keep of a session. Its open cards come down through the outbox, so no service can hold that up. */
export async function eraseCards(hub: Hub, sessionId: string): Promise<void> {
  for (const channel of hub.channels) await channel.erase?.(sessionId)
  for (const placement of await hub.openCards(({ subject }) => subject.sessionId === sessionId)) {
    const { channel, key, to, atMs, posted } = placement
    const task = { kind: 'remove', channel, card: { key, to, atMs, posted } } as const
    if (hub.channels.some(({ name, remove }) => name === channel && remove))
      await hub.outbox.put(key, { key, task, seq: 0, atMs: hub.host.clock.now(), rank: 0 })
    await changePlacements(hub, placement, null)
  }
  hub.wake()
}

export async function removeCard(courier: Courier, name: string, card: SentCard): Promise<void> {
  const channel = courier.hub.channel(name)
  await courier.write(channel, card.to, async () => channel.remove?.(card, courier.signal))
}
