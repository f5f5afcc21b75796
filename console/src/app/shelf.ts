import { keysUnder, load, removeUnder, save, useStored } from './storage.ts'

/**
 * One person's part of the browser's storage. Work that outlasts their visit, such as reading a file, still holds their
 * shelf, so it can neither write to the next person's nor bring back what signing out erased.
 */
export class Shelf {
  readonly prefix: string
  readonly #isOpen: () => boolean

  constructor(prefix: string, isOpen: () => boolean) {
    this.prefix = prefix
    this.#isOpen = isOpen
  }

  /** Everything that is kept about a session lies under one prefix, so that deleting the session erases it. */
  ofSession(sessionId: string): Shelf {
    return new Shelf(this.prefix + sessionPrefix(sessionId), this.#isOpen)
  }

  load<Value>(key: string): Value | undefined {
    return load(this.prefix + key)
  }

  save(key: string, value: unknown): void {
    if (this.#isOpen()) save(this.prefix + key, value)
  }

  keysUnder(prefix: string): string[] {
    return keysUnder(this.prefix + prefix).map((key) => key.slice(this.prefix.length))
  }

  clear(): void {
    removeUnder(this.prefix)
  }
}

export const SESSIONS = 'session/'

export const sessionPrefix = (sessionId: string): string => `${SESSIONS}${encodeURIComponent(sessionId)}/`

export const useKept = <Value>(shelf: Shelf, key: string): Value | undefined => useStored(shelf.prefix + key)
