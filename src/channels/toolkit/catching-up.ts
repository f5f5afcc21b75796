import type { ChannelContext, TakenThread } from '../channel.ts'

/**
 * Takes each item in order. After a failure the rest must wait for their redelivery, but a stop among them must not, so
 * they are still offered with `ifStop`. The failure is thrown at the end.
 */
export async function takeInOrder<Item>(
  items: Iterable<Item> | AsyncIterable<Item>,
  take: (item: Item, ifStop: boolean) => Promise<void>,
): Promise<void> {
  const failures: unknown[] = []
  for await (const item of items) await take(item, failures.length > 0).catch((error: unknown) => failures.push(error))
  if (failures.length > 0) throw failures[0]
}

/** The threads in which people write without mentioning the app: those of open cards, and those that are taken over. */
export async function watchedThreads(context: ChannelContext): Promise<TakenThread[]> {
  const cards = await context.openCards()
  const ofCards = cards.flatMap(({ posted, atMs }) => (posted ? [{ thread: posted.thread, atMs }] : []))
  return [...ofCards, ...(await context.takenThreads())]
}
