import type { ChannelContext, TakenThread } from '../channel.ts'
import { ChannelError } from '../channel-error.ts'

// What channels share for reading a service's backlog.

/** How often a channel looks for a stop while a slow message holds up the rest. */
export const LOOK_AHEAD_EVERY_MS = 1000

/** At 100 messages a page, this is more than anybody has written in a downtime. */
const MOST_PAGES = 1000

/**
 * The pages of a list, each read with the `cursor` of the one before, up to one that has none. It throws if the service
 * never ends the list.
 */
export async function* pagesOf<Page extends { cursor?: string }>(
  read: (cursor: string | undefined) => Promise<Page>,
): AsyncIterable<Page> {
  const cursors = new Set<string>()
  for (let cursor: string | undefined; cursors.size < MOST_PAGES; ) {
    const page = await read(cursor)
    yield page
    if (!page.cursor) return
    if (cursors.has(page.cursor)) break
    cursor = page.cursor
    cursors.add(cursor)
  }
  throw new ChannelError('The service gave a list that does not end.')
}

/** Takes batches off a service's queue for as long as `takeBatch` says that more may be waiting, but not for ever. */
export async function drainQueue(takeBatch: () => Promise<boolean>): Promise<void> {
  for (let batches = 0; batches < MOST_PAGES; batches++) if (!(await takeBatch())) return
  throw new ChannelError("The service's queue does not come to an end.")
}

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
