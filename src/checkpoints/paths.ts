import type { Stats } from 'node:fs'
import { lstat } from 'node:fs/promises'
import { basename, dirname, join, relative, resolve } from 'node:path'
import { systemCodeOf } from '../core/errors.ts'
import { isWithin, realPath, withSlashes } from '../paths.ts'

/** A path below the working folder, with one character for each byte, because a file's name need not be UTF-8. */
export type BytePath = string

export const toBytePath = (text: string): BytePath => Buffer.from(text).toString('latin1')

export const toText = (bytes: string): string => Buffer.from(bytes, 'latin1').toString()

export const onDisk = (root: string, path: BytePath): Buffer => Buffer.from(`${toBytePath(root)}/${path}`, 'latin1')

/** The folders above a path, from the outermost. */
export function parentsOf(path: BytePath): BytePath[] {
  const parents: BytePath[] = []
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) parents.push(path.slice(0, end))
  return parents
}

/** Whether the set has this path or a folder above it. */
export function covers(set: ReadonlySet<BytePath>, path: BytePath): boolean {
  return set.size > 0 && (set.has(path) || parentsOf(path).some((parent) => set.has(parent)))
}

/** The way from `root` down to `path`: empty for the root itself, and undefined if it lies elsewhere. */
export const below = (root: string, path: string): string | undefined =>
  isWithin(root, path) ? withSlashes(relative(root, path)) : undefined

/** Where a path is and, if it is a link, where it leads. It need not exist yet. */
export function placesOf(path: string): string[] {
  const absolute = resolve(path)
  return [join(realPath(dirname(absolute)), basename(absolute)), realPath(absolute)]
}

/** What stands at a path, without following a link there. */
export async function statOf(path: string | Buffer): Promise<Stats | undefined> {
  try {
    return await lstat(path)
  } catch (error) {
    if (systemCodeOf(error) === 'ENOENT' || systemCodeOf(error) === 'ENOTDIR') return undefined
    throw error
  }
}

/** Differs once a file has been written, replaced or given another mode. */
export const stampOf = (stats: Stats): string => `${stats.ino} ${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`

/** The outermost of a path's parents that is no real folder, and what stands there instead. */
export async function brokenParent(
  root: string,
  path: BytePath,
): Promise<{ path: BytePath; stats: Stats | undefined } | undefined> {
  for (const parent of parentsOf(path)) {
    const stats = await statOf(onDisk(root, parent))
    if (!stats?.isDirectory()) return { path: parent, stats }
  }
  return undefined
}
