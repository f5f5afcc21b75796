import { cardOf } from '../cards.ts'
import type { Channel, Posted, Records, SentCard } from '../channel.ts'
import { unlessPermanent } from '../channel-error.ts'
import { isBoundTo } from '../conversations.ts'
import { cardKey, type Hub, type Placement, type Placements, threadKey } from '../hub.ts'
import { type Standing, shownTo, standingOf, stateOf } from '../lookup.ts'
import { keepReference } from '../press-values.ts'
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
  await keepReference(hub.references, subject)
  await changePlacements(hub, placement, placement)
  const card = cardOf(hub, placement, standing)
  const quiet = subject.kind === 'work' || undefined
  const posted = await courier.send(channel, { key, to, sessionId: subject.sessionId, quiet, card }, isWanted)
  if (posted) await notePosted(hub, channel, placement, posted)
  return posted
}

/** From here on, a reply in the card's thread or one that quotes it is known to be about it. */
async function notePosted(hub: Hub, channel: Channel, placement: Placement, posted: Posted): Promise<void> {
  const { subject, inHome, to } = placement
  const beginsThread = inHome && channel.threads !== false && posted.thread !== to
  const keys = [cardKey(channel.name, posted.id), ...(beginsThread ? [threadKey(channel.name, posted.thread)] : [])]
  if (subject.kind !== 'work') for (const key of keys) await hub.cardThreads.put(key, subject, subject.sessionId)
  await changePlacements(hub, placement, { ...placement, posted })
}

/** The card as its channel can change it. Without a key to go by, one that was never confirmed must first be found. */
async function located(courier: Courier, channel: Channel, card: SentCard): Promise<SentCard | undefined> {
  const { key, to, atMs } = card
  const posted = card.posted ?? (await courier.find(channel, { key, to, sinceMs: atMs }))
  return posted || channel.idempotent !== false ? { key, to, atMs, posted } : undefined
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
  const { to, subject } = placement
  const channel = hub.channel(placement.channel)
  const inHome =
    placement.inHome ?? !isBoundTo(await stateOf(hub.host, subject.sessionId), { channel: channel.name, thread: to })
  const whole = await standingOf(hub.host, subject)
  const shown = inHome ? whole : await shownTo(hub.host, subject, whole, await readerOfThread(hub, channel, to))
  const card = cardOf(hub, { ...placement, inHome }, shown)
  const hasChanged =
    subject.kind === 'held' ? card.settled : placement.outcome === undefined || placement.outcome !== card.note
  const sent = channel.update && hasChanged ? await located(courier, channel, placement) : undefined
  if (sent) {
    if (sent.posted && !placement.posted) await notePosted(hub, channel, placement, sent.posted)
    if (!card.settled) await keepReference(hub.references, subject)
    await courier
      .write(channel, to, 'edit', async () => channel.update?.({ ...sent, card }, signal))
      .catch(unlessPermanent)
  }
  if (!card.settled) return
  const mayBeSentBack = whole.actions.some(
    (action) => action.passed && !action.endedAt && !isOtherShowing(subject, action),
  )
  const passed = { ...placement, ...sent, outcome: card.note }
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
  const sent = await located(courier, channel, card)
  if (sent) await courier.write(channel, card.to, 'edit', async () => channel.remove?.(sent, courier.signal))
}

export async function takeDown(courier: Courier, placement: Placement): Promise<void> {
  await removeCard(courier, placement.channel, placement).catch(unlessPermanent)
  await changePlacements(courier.hub, placement, null)
}
