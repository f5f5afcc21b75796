import type { ChannelContext, TakenThread } from './channel.ts'

/** The threads in which people write without mentioning the app: those of open cards, and those that are taken over. */
export async function watchedThreads(context: ChannelContext): Promise<TakenThread[]> {
  const cards = await context.openCards()
  const ofCards = cards.flatMap(({ posted, atMs }) => (posted ? [{ thread: posted.thread, atMs }] : []))
  return [...ofCards, ...(await context.takenThreads())]
}
