import { useSyncExternalStore } from 'react'
import { loadFile, removeFile, saveFile } from './files.ts'
import { keysUnder, load, loadUnder, removeUnder, save, subscribe, useStored } from './storage.ts'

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

  /** The values of the keys that match, as a list that keeps its identity until one of them changes. */
  loadAll<Value>(pattern: RegExp): Value[] {
    return loadUnder(this.prefix, pattern)
  }

  /** It rejects if the content cannot be read. */
  async saveFile(fileId: string, content: Promise<string>): Promise<void> {
    if (this.#isOpen()) await saveFile(this.prefix + fileId, content)
  }

  loadFile(fileId: string): Promise<string | undefined> {
    return loadFile(this.prefix + fileId)
  }

  removeFile(fileId: string): void {
    removeFile(this.prefix + fileId)
  }

  clear(): void {
    removeUnder(this.prefix)
  }
}

export const SESSIONS = 'session/'

export const sessionPrefix = (sessionId: string): string => `${SESSIONS}${encodeURIComponent(sessionId)}/`

/** Follows something that is read from a shelf. It must keep its identity until it changes. */
export const useShelved = <Value>(read: () => Value): Value => useSyncExternalStore(subscribe, read)

export const useKept = <Value>(shelf: Shelf, key: string): Value | undefined => useStored(shelf.prefix + key)
