// Finds the files of a user's repository that we read as data. Git is never run on such a repository.
import { readFile } from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { stampOf, statOf } from './paths.ts'

const POINTER_BYTES = 4096

export interface Repository {
  /** Its .git/info/exclude. */
  ignoreFile: string | undefined
  index: { path: string; stamp: string } | undefined
}

const peek = (path: string): ReturnType<typeof statOf> => statOf(path).catch(() => undefined)

/** The nearest folder with a .git, from this one upward. */
export async function topOf(folder: string): Promise<string | undefined> {
  if (await peek(join(folder, '.git'))) return folder
  return dirname(folder) === folder ? undefined : topOf(dirname(folder))
}

export async function repositoryAt(top: string): Promise<Repository> {
  // A submodule's or a linked worktree's .git is a file that names the real place.
  const gitDir = resolve(top, (await readPointer(join(top, '.git')))?.replace(/^gitdir: /, '') ?? '.git')
  const commonDir = resolve(gitDir, (await readPointer(join(gitDir, 'commondir'))) ?? '.')
  const ignoreFile = join(commonDir, 'info', 'exclude')
  const path = join(gitDir, 'index')
  const index = await peek(path)
  return {
    ignoreFile: (await peek(ignoreFile))?.isFile() ? ignoreFile : undefined,
    index: index?.isFile() ? { path, stamp: stampOf(index) } : undefined,
  }
}

async function readPointer(path: string): Promise<string | undefined> {
  const stats = await peek(path)
  if (!stats?.isFile() || stats.size > POINTER_BYTES) return undefined
  return (await readFile(path, 'utf8').catch(() => undefined))?.trim()
}
