import { lstatSync, realpathSync } from 'node:fs'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { systemCodeOf } from '../../core/errors.ts'
import { isWithin } from '../../paths.ts'
import type { RuleSubject } from '../../rules/subjects.ts'

/** Throws if the file at `real`, which was given as `path`, is out of bounds. */
export type Guard = (real: string, path: string) => void

/** The working folder, as far as the file tools may go. */
export class ReachableFolder {
  readonly #root: string
  readonly #offLimits: string[]
  readonly #guard: Guard

  constructor(workdir: string, offLimits: readonly string[], guard: Guard = () => {}) {
    this.#guard = guard
    this.#root = realpathSync.native(workdir)
    this.#offLimits = offLimits.map((path) => resolve(workdir, path))
  }

  /** Where a path really leads, with every link followed. Throws if that is out of bounds. */
  locate(path: string): string {
    const real = strictRealPath(resolve(this.#root, path))
    if (!isWithin(this.#root, real)) throw new Error(`${path} is outside the working folder.`)
    if (this.isOffLimits(real)) throw new Error(`${path} is off limits: it belongs to the server.`)
    this.#guard(real, path)
    return real
  }

  /** The rules follow links themselves, and want to know the name that a file was given too. */
  subjectOf(path: string, access: 'read' | 'edit' | 'write'): RuleSubject {
    return { workdir: this.#root, paths: [resolve(this.#root, path)], access }
  }

  /** Case is ignored, since many disks ignore it. */
  isOffLimits(real: string): boolean {
    return this.#offLimits.some((path) => isWithin(strictRealPath(path).toLowerCase(), real.toLowerCase()))
  }

  /** A located path as people write it. */
  nameOf(real: string): string {
    return relative(this.#root, real) || '.'
  }
}

/** Like `realPath`, but it throws for a link to nothing and for a path that cannot be read, so that the model is told. */
function strictRealPath(path: string): string {
  try {
    return realpathSync.native(path)
  } catch (error) {
    if (systemCodeOf(error) !== 'ENOENT') throw error
    // A write would follow such a link, to wherever it points.
    if (lstatSync(path, { throwIfNoEntry: false })) throw new Error(`${basename(path)} is a link to nothing.`)
    return join(strictRealPath(dirname(path)), basename(path))
  }
}
