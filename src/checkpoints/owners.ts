import { createHash } from 'node:crypto'
import { mkdir, readdir, readFile, rm } from 'node:fs/promises'
import { join } from 'node:path'
import { DRAFT_ENDING, writeWhole } from '../whole-files.ts'
import { inParallel } from './loops.ts'

export interface KeptCheckpoint {
  id: string
  name: string
  atMs: number
}

/** Who keeps which checkpoints: a file for each owner, replaced whole, so that no crash leaves a lock or half a list. */
export class Owners {
  readonly #dir: string
  readonly #kept = new Map<string, KeptCheckpoint[]>()

  constructor(dir: string) {
    this.#dir = dir
  }

  async open(): Promise<void> {
    await mkdir(this.#dir, { recursive: true })
    await inParallel(await readdir(this.#dir), async (name) => {
      const path = join(this.#dir, name)
      if (name.endsWith(DRAFT_ENDING)) return rm(path)
      if (!name.endsWith('.json')) return
      try {
        const { owner, kept } = JSON.parse(await readFile(path, 'utf8'))
        this.#kept.set(owner, kept)
      } catch (cause) {
        throw new Error(`${path} can't be read. Deleting it gives up one session's checkpoints`, { cause })
      }
    })
  }

  names(): string[] {
    return [...this.#kept.keys()]
  }

  /** Oldest first. */
  of(owner: string): KeptCheckpoint[] {
    return this.#kept.get(owner) ?? []
  }

  *all(): Generator<KeptCheckpoint> {
    for (const kept of this.#kept.values()) yield* kept
  }

  async set(owner: string, kept: KeptCheckpoint[]): Promise<void> {
    const path = join(this.#dir, `${createHash('sha256').update(owner).digest('hex')}.json`)
    if (kept.length === 0) {
      await rm(path, { force: true })
      this.#kept.delete(owner)
      return
    }
    await writeWhole(path, JSON.stringify({ owner, kept }))
    this.#kept.set(owner, kept)
  }
}
