import type { Caller } from './intake.ts'

/** An open request for the reply to a message. */
export interface OpenRequest {
  messageId: string
  /** The ids of the messages that came before it in its request. */
  earlierIds: readonly string[]
  /** The reply that it is sending. */
  showing?: string
  /** Set while its messages may yet be refused. */
  isArriving?: boolean
}

/** The open requests of one client, oldest first. */
export class ClientRequests {
  open: readonly OpenRequest[] = []
  readonly #wakers = new Set<() => void>()

  set(open: readonly OpenRequest[]): void {
    // Requests may overtake each other on their way, but a later one has the longer history.
    this.open = open.toSorted((a, b) => a.earlierIds.length - b.earlierIds.length)
    for (const wake of this.#wakers) wake()
  }

  /** The same items, with the latest once more whenever a request joins or leaves. */
  async *repeat<Item>(items: AsyncIterator<Item>): AsyncGenerator<Item> {
    let latest = await items.next()
    let next: Promise<IteratorResult<Item>> | undefined
    while (!latest.done) {
      const seen = this.open
      yield latest.value
      if (seen !== this.open) continue
      next ??= items.next()
      const fresh = await this.#unlessChanged(next)
      if (fresh) [latest, next] = [fresh, undefined]
    }
  }

  #unlessChanged<Result>(work: Promise<Result>): Promise<Result | undefined> {
    const { promise, resolve, reject } = Promise.withResolvers<Result | undefined>()
    const wake = (): void => resolve(undefined)
    this.#wakers.add(wake)
    work.then(resolve, reject)
    return promise.finally(() => this.#wakers.delete(wake))
  }
}

/**
 * A client that sends several quick messages makes a request for each. It has no id, but its newer request repeats the
 * message of its older one.
 */
export class RequestsByClient {
  readonly #clientsByCaller = new Map<string, Set<ClientRequests>>()

  /** Adds a request to those of its client until `signal` is aborted. */
  join({ sessionId, by }: Caller, self: OpenRequest, signal: AbortSignal): ClientRequests {
    const key = `${sessionId}\n${by.role}\n${by.id}`
    const clients = this.#clientsByCaller.get(key) ?? new Set()
    const isSameClient = ({ messageId, earlierIds }: OpenRequest): boolean =>
      self.earlierIds.includes(messageId) || earlierIds.includes(self.messageId)
    const requests = [...clients].find(({ open }) => open.some(isSameClient)) ?? new ClientRequests()
    requests.set([...requests.open, self])
    this.#clientsByCaller.set(key, clients.add(requests))
    signal.addEventListener('abort', () => {
      requests.set(requests.open.filter((other) => other !== self))
      if (requests.open.length === 0) clients.delete(requests)
      if (clients.size === 0) this.#clientsByCaller.delete(key)
    })
    return requests
  }
}
