import { cardOf } from '../cards/faces.ts'
import { type CardFacts, factsOf, shownTo } from '../cards/facts.ts'
import { keepReference } from '../cards/press-values.ts'
import { isOtherShowing } from '../cards/showings.ts'
import type { Channel, Posted, Records, SentCard } from '../channel.ts'
import { unlessPermanent } from '../channel-error.ts'
import type { ChannelsEnv } from '../env.ts'
import { cardKey, type Placement, type Placements, threadKey } from '../records.ts'
import { isBoundTo } from '../sessions/conversations.ts'
import { stateOf } from '../sessions/log-reading.ts'
import { readerOfThread } from '../sessions/readers.ts'
import type { IsWanted, OutboxAttempt } from './attempt.ts'

const recordsOf = (env: ChannelsEnv, { subject, outcome }: Placement): Records<Placements> =>
  subject.kind === 'held' || outcome !== undefined ? env.quietCards : env.placements

async function changePlacements(env: ChannelsEnv, placement: Placement, next: Placement | null): Promise<void> {
  const { key, subject } = placement
  const { sessionId, ids } = subject
  const records = recordsOf(env, placement)
  for (const id of ids) {
    const others = (await records.get(id))?.cards.filter((card) => card.key !== key) ?? []
    const cards = next ? [...others, next] : others
    await (cards.length > 0 ? records.put(id, { sessionId, id, cards }, sessionId) : records.delete(id))
  }
}

/** The place is noted first, so that a card whose confirmation is lost is still redrawn when it is settled. */
export async function postCard(
  attempt: OutboxAttempt,
  placement: Placement,
  facts: CardFacts,
  isWanted?: IsWanted,
): Promise<Posted | undefined> {
  const { env } = attempt
  const { key, to, subject } = placement
  const channel = env.channel(placement.channel)
  if (subject.kind === 'undo') await settleEarlierShowings(attempt, placement)
  await keepReference(env.references, subject)
  await changePlacements(env, placement, placement)
  const card = cardOf(env, placement, facts)
  const quiet = subject.kind === 'work' || undefined
  const posted = await attempt.send(channel, { key, to, sessionId: subject.sessionId, quiet, card }, isWanted)
  if (posted) await notePosted(env, channel, placement, posted)
  return posted
}

/** From here on, a reply in the card's thread or one that quotes it is known to be about it. */
async function notePosted(env: ChannelsEnv, channel: Channel, placement: Placement, posted: Posted): Promise<void> {
  const { subject, inHome, to } = placement
  const beginsThread = inHome && channel.threads !== false && posted.thread !== to
  const keys = [cardKey(channel.name, posted.id), ...(beginsThread ? [threadKey(channel.name, posted.thread)] : [])]
  if (subject.kind !== 'work') for (const key of keys) await env.cardThreads.put(key, subject, subject.sessionId)
  await changePlacements(env, placement, { ...placement, posted })
}

/** The card as its channel can change it. Without a key to go by, one that was never confirmed must first be found. */
async function located(attempt: OutboxAttempt, channel: Channel, card: SentCard): Promise<SentCard | undefined> {
  const { key, to, atMs } = card
  const posted = card.posted ?? (await attempt.find(channel, { key, to, sinceMs: atMs }))
  return posted || channel.idempotent !== false ? { key, to, atMs, posted } : undefined
}

/** A window that a message held is announced again, with no event that ends the earlier one. */
async function settleEarlierShowings(attempt: OutboxAttempt, { subject }: Placement): Promise<void> {
  for (const id of subject.ids) {
    const cards = (await attempt.env.placements.get(id))?.cards ?? []
    // A failure must not keep the new card back. The old one is redrawn again when the action is decided.
    for (const card of cards) if (card.subject.seq !== subject.seq) await redrawOne(attempt, card).catch(() => {})
  }
}

export async function confirmQuestion({ host }: ChannelsEnv, { subject, channel }: Placement): Promise<void> {
  await host.dispatch(subject.sessionId, { type: 'question_sent', questionId: subject.ids[0], channel })
}

/** Brings each card about `id` up to date. One channel's failure doesn't keep the others waiting. */
export async function redraw(attempt: OutboxAttempt, id: string): Promise<void> {
  const cards = await attempt.env.cardsAbout(id)
  const failures: unknown[] = []
  for (const placement of cards.toReversed()) await redrawOne(attempt, placement).catch((error) => failures.push(error))
  if (failures.length > 0) throw failures[0]
}

async function redrawOne(attempt: OutboxAttempt, placement: Placement): Promise<void> {
  const { env, signal } = attempt
  const { to, subject } = placement
  const channel = env.channel(placement.channel)
  const inHome =
    placement.inHome ?? !isBoundTo(await stateOf(env.host, subject.sessionId), { channel: channel.name, thread: to })
  const whole = await factsOf(env.host, subject)
  const shown = inHome ? whole : await shownTo(env.host, subject, whole, await readerOfThread(env, channel, to))
  const card = cardOf(env, { ...placement, inHome }, shown)
  const hasChanged =
    subject.kind === 'held' ? card.settled : placement.outcome === undefined || placement.outcome !== card.note
  const sent = channel.update && hasChanged ? await located(attempt, channel, placement) : undefined
  if (sent) {
    if (sent.posted && !placement.posted) await notePosted(env, channel, placement, sent.posted)
    if (!card.settled) await keepReference(env.references, subject)
    await attempt
      .write(channel, to, 'edit', async () => channel.update?.({ ...sent, card }, signal))
      .catch(unlessPermanent)
  }
  if (!card.settled) return
  const mayBeSentBack = whole.actions.some(
    (action) => action.passed && !action.endedAt && !isOtherShowing(subject, action),
  )
  const passed = { ...placement, ...sent, outcome: card.note }
  if (mayBeSentBack) await changePlacements(env, passed, passed)
  if (!mayBeSentBack || placement.outcome === undefined) await changePlacements(env, placement, null)
}

/** Erases what channels keep of a session. Its open cards come down through the outbox, so no service can hold that up. */
export async function eraseCards(env: ChannelsEnv, sessionId: string): Promise<void> {
  for (const channel of env.channels) await channel.erase?.(sessionId)
  for (const placement of await env.openCards(({ subject }) => subject.sessionId === sessionId)) {
    const { channel, key, to, atMs, posted } = placement
    const task = { kind: 'remove', channel, card: { key, to, atMs, posted } } as const
    if (env.channels.some(({ name, remove }) => name === channel && remove))
      await env.outbox.put(key, { key, task, seq: 0, atMs: env.host.clock.now(), rank: 0 })
    await changePlacements(env, placement, null)
  }
  env.wake()
}

export async function removeCard(attempt: OutboxAttempt, name: string, card: SentCard): Promise<void> {
  const channel = attempt.env.channel(name)
  const sent = await located(attempt, channel, card)
  if (sent) await attempt.write(channel, card.to, 'edit', async () => channel.remove?.(sent, attempt.signal))
}

export async function takeDown(attempt: OutboxAttempt, placement: Placement): Promise<void> {
  await removeCard(attempt, placement.channel, placement).catch(unlessPermanent)
  await changePlacements(attempt.env, placement, null)
}
