import { constants, readFileSync } from 'node:fs'
import { join, relative } from 'node:path'
import { realPath } from '../paths.ts'
import { entryAt, foldersAbove } from './paths.ts'

const MOST_BYTES = 1_000_000

/**
 * For each repository that has one of these files, its `info/exclude` as a command should see it: with those files
 * added. Otherwise `git add -A` would fail on a file that it can list but not read.
 */
export function gitExcludes(files: readonly string[]): Map<string, string> {
  const texts = new Map<string, string>()
  for (const file of files) {
    const top = foldersAbove(file).find((folder) => entryAt(join(folder, '.git')))
    if (top === undefined) continue
    const path = join(top, '.git/info/exclude')
    const text = texts.get(path) ?? plainFileAt(path)
    if (text !== undefined) texts.set(path, `${text}\n/${relative(top, file).replace(/[\\*?[ ]/g, '\\$&')}\n`)
  }
  return texts
}

/** A command may have put a link to a key in its place, or a pipe. */
function plainFileAt(path: string): string | undefined {
  const entry = entryAt(path)
  if (!entry?.isFile() || entry.size > MOST_BYTES || realPath(path) !== path) return undefined
  try {
    const flag = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
    return readFileSync(path, { encoding: 'utf8', flag: flag as never })
  } catch {
    return undefined
  }
}
