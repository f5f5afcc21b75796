import { opendirSync } from 'node:fs'
import { homedir } from 'node:os'
import { matchesText } from '../core/actions/patterns.ts'
import { fromFolder } from '../paths.ts'

/** For one command line. Gates are decided in the server's own thread. */
const MOST_NAMES_READ = 20_000
const MOST_PATHS = 1000
const BRACES = /\{([^{}]*,[^{}]*)\}/

/** Finds the files that words with globs, braces or `~/` stand for. It may find more than bash, as it ignores quotes. */
export class Globs {
  #namesLeft = MOST_NAMES_READ
  #pathsLeft = MOST_PATHS

  /** Absolute paths; undefined if there are too many to look at. */
  expand(word: string, folder: string): string[] | undefined {
    const patterns = [word.replace(/["'\\]/g, '').replace(/^~(?=\/)/, homedir)]
    const found: string[] = []
    for (let pattern = patterns.pop(); pattern !== undefined; pattern = patterns.pop()) {
      if (--this.#pathsLeft < 0) return undefined
      const options = BRACES.exec(pattern)?.[1]?.split(',')
      if (options) patterns.push(...options.map((option) => pattern.replace(BRACES, () => option)))
      else found.push(...this.#matches(pattern, folder))
    }
    this.#pathsLeft -= found.length
    return this.#pathsLeft < 0 || this.#namesLeft < 0 ? undefined : found
  }

  #matches(pattern: string, folder: string): string[] {
    let paths = [pattern.startsWith('/') ? '/' : folder]
    for (const piece of pattern.split('/').filter(Boolean)) {
      const starred = piece.replace(/\[.*\]|\{.*\.\..*\}|\?/g, '*')
      const fits = (name: string): boolean =>
        matchesText(starred, name) && (starred.startsWith('.') || !name.startsWith('.'))
      paths = paths.flatMap((path) =>
        (starred.includes('*') ? this.#namesIn(path).filter(fits) : [piece]).map((name) => fromFolder(path, name)),
      )
    }
    return paths
  }

  #namesIn(path: string): string[] {
    const names: string[] = []
    if (--this.#namesLeft < 0) return names
    try {
      const dir = opendirSync(path)
      try {
        for (let entry = dir.readSync(); entry && --this.#namesLeft >= 0; entry = dir.readSync()) names.push(entry.name)
      } finally {
        dir.closeSync()
      }
    } catch {
      // Bash finds nothing in what it cannot list either.
    }
    return names
  }
}
