import type { Caller } from './intake.ts'

/** An open request for the reply to a message. */
export interface Sibling {
  messageId: string
  /** The ids of the messages that came before it in its request. */
  earlierIds: readonly string[]
  /** The reply that it is sending. */
  showing?: string
  /** Set while its messages may yet be refused. */
  isArriving?: boolean
}

/** The open requests of one client, oldest first. */
export class Family {
  members: readonly Sibling[] = []
  readonly #wakers = new Set<() => void>()

  set(members: readonly Sibling[]): void {
    // Requests may overtake each other on their way, but a later one has the longer history.
    this.members = members.toSorted((a, b) => a.earlierIds.length - b.earlierIds.length)
    for (const wake of this.#wakers) wake()
  }

  /** The same items, with the latest once more whenever a request joins or leaves. */
  async *repeat<Item>(items: AsyncIterator<Item>): AsyncGenerator<Item> {
    let latest = await items.next()
    let next: Promise<IteratorResult<Item>> | undefined
    while (!latest.done) {
      const seen = this.members
      yield latest.value
      if (seen !== this.members) continue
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
export class Siblings {
  readonly #families = new Map<string, Set<Family>>()

  /** Adds a request to its client's family until `signal` is aborted. */
  join({ sessionId, by }: Caller, self: Sibling, signal: AbortSignal): Family {
    const key = `${sessionId}\n${by.role}\n${by.id}`
    const families = this.#families.get(key) ?? new Set()
    const isKin = ({ messageId, earlierIds }: Sibling): boolean =>
      self.earlierIds.includes(messageId) || earlierIds.includes(self.messageId)
    const family = [...families].find(({ members }) => members.some(isKin)) ?? new Family()
    family.set([...family.members, self])
    this.#families.set(key, families.add(family))
    signal.addEventListener('abort', () => {
      family.set(family.members.filter((member) => member !== self))
      if (family.members.length === 0) families.delete(family)
      if (families.size === 0) this.#families.delete(key)
    })
    return family
  }
}
