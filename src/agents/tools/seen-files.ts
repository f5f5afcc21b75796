import { createHash } from 'node:crypto'

const MOST_FILES = 20_000

const versionOf = (bytes: Buffer | undefined): string =>
  bytes ? createHash('sha256').update(bytes).digest('base64') : 'missing'

/** The version of each file that a session's agent last read or wrote. It is kept in memory, for the latest files. */
export class SeenFiles {
  readonly #versions = new Map<string, string>()

  /** Without bytes, it has seen that there is no such file. */
  note(sessionId: string, path: string, bytes: Buffer | undefined): void {
    const key = keyOf(sessionId, path)
    this.#versions.delete(key)
    this.#versions.set(key, versionOf(bytes))
    const [oldest] = this.#versions.keys()
    if (oldest && this.#versions.size > MOST_FILES) this.#versions.delete(oldest)
  }

  /** False too if the agent has never seen the file. */
  hasChanged(sessionId: string, path: string, bytes: Buffer | undefined): boolean {
    const seen = this.#versions.get(keyOf(sessionId, path))
    return seen !== undefined && seen !== versionOf(bytes)
  }
}

const keyOf = (sessionId: string, path: string): string => `${sessionId}\0${path}`
