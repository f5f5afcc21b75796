import type { Caller } from './intake.ts'

/** An open request for the reply to a message. */
export interface Sibling {
  messageId: string
  /** The reply that it is sending. */
  showing?: string
}

/**
 * The open requests of each client, oldest first. A client that sends several quick messages makes a request for each.
 * It has no id, but its newer request repeats the message of its older one.
 */
export class Siblings {
  readonly #families = new Map<string, Set<Sibling[]>>()

  /** Adds a request until `signal` is aborted, and gives the list that it is in, which stays current. */
  join(
    { sessionId, by }: Caller,
    self: Sibling,
    earlierIds: readonly string[],
    signal: AbortSignal,
  ): readonly Sibling[] {
    const key = `${sessionId}\n${by.name}`
    const families = this.#families.get(key) ?? new Set()
    const family = [...families].find((open) => open.some(({ messageId }) => earlierIds.includes(messageId))) ?? []
    family.push(self)
    this.#families.set(key, families.add(family))
    signal.addEventListener('abort', () => {
      family.splice(family.indexOf(self), 1)
      if (family.length === 0) families.delete(family)
      if (families.size === 0) this.#families.delete(key)
    })
    return family
  }
}
