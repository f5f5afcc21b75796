import { setImmediate } from 'node:timers/promises'

const SLICE = 4096

/** Goes through many items, and lets the event loop turn in between. */
export async function inSlices<Item>(items: Iterable<Item>, visit: (item: Item) => void): Promise<void> {
  let count = 0
  for (const item of items) {
    visit(item)
    if (++count % SLICE === 0) await setImmediate()
  }
}

/** Visits a few items at a time. After a failure it starts no more, and throws once the started ones have ended. */
export async function inParallel<Item>(
  items: Iterable<Item>,
  visit: (item: Item) => Promise<void>,
  signal?: AbortSignal,
): Promise<void> {
  const waiting = Iterator.from(items)
  const errors: unknown[] = []
  const work = async (): Promise<void> => {
    for (let next = waiting.next(); !next.done && errors.length === 0; next = waiting.next()) {
      signal?.throwIfAborted()
      await visit(next.value)
    }
  }
  await Promise.all(Array.from({ length: 8 }, () => work().catch((error) => errors.push(error))))
  if (errors.length > 0) throw errors[0]
}

/** Like `Promise.all` for two, but nothing is still running when it throws. */
export async function both<A, B>(a: Promise<A>, b: Promise<B>): Promise<[A, B]> {
  await Promise.allSettled([a, b])
  return [await a, await b]
}
