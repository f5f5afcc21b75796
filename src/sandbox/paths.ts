import { accessSync, constants, lstatSync, readFileSync, readlinkSync, type Stats, statSync } from 'node:fs'
import { homedir } from 'node:os'
import { basename, delimiter, dirname, resolve } from 'node:path'
import { MOST_LINKS } from '../paths.ts'

/** A path from the config, which may start with `~`. */
export const pathFrom = (dir: string, written: string): string => resolve(dir, written.replace(/^~(?=\/|$)/, homedir))

/** Undefined if there is nothing that this user can see. It never opens the file, which would release a lock on it. */
export function entryAt(path: string): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false })
  } catch {
    return undefined
  }
}

/** The folders above a path, from the nearest up, without the root. */
export function foldersAbove(path: string): string[] {
  const parent = dirname(path)
  return parent === dirname(parent) ? [] : [parent, ...foldersAbove(parent)]
}

export interface SymbolicLink {
  path: string
  target: string
}

/** The symbolic links that are followed on the way to a path. */
export function linksOn(path: string, mostLinks = MOST_LINKS): SymbolicLink[] {
  const first = [path, ...foldersAbove(path)].findLast((each) => entryAt(each)?.isSymbolicLink())
  if (first === undefined || mostLinks === 0) return []
  const target = readlinkSync(first)
  const onward = resolve(dirname(first), target) + path.slice(first.length)
  return [{ path: first, target }, ...linksOn(onward, mostLinks - 1)]
}

/** The program that a shell in `cwd` would run, with this `PATH`. */
export function findProgram(name: string, path: string, cwd: string): string | undefined {
  const folders = name === basename(name) ? path.split(delimiter) : ['.']
  return folders.map((folder) => resolve(cwd, folder, name)).find(isProgram)
}

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK)
    return statSync(path).isFile()
  } catch {
    return false
  }
}

/** Empty if it cannot be read. */
export function textAt(path: string): string {
  try {
    return readFileSync(path, 'utf8')
  } catch {
    return ''
  }
}
