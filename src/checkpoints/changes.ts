import type { Changes, FileChange } from '../runtime/forks/working-folder.ts'
import type { Git } from './git.ts'
import { MIB } from './limits.ts'
import { inSlices } from './loops.ts'
import {
  type Difference,
  differences,
  mayHaveExisted,
  readManifest,
  sizesOf,
  type TreeEntry,
  writeTree,
} from './objects.ts'
import { type BytePath, covers, toText } from './paths.ts'

export interface ChangeOptions {
  /** With `false`, files come with their counts of lines, but no diffs. */
  diffs?: boolean
  /** Only this file. */
  path?: string
  signal?: AbortSignal | undefined
}

/** A file that was too large to store on one side has a status, but no versions to compare. */
type Found = Difference & { unstored?: FileChange['status'] }

export const LISTED_FILES = 1000
const COMPARED_FILE_BYTES = MIB
const COMPARED_BYTES = 32 * MIB
const FILE_DIFF_BYTES = 64 * 1024
const DIFF_BYTES = MIB

const statusOf = (before: unknown, after: unknown): FileChange['status'] =>
  before ? (after ? 'modified' : 'deleted') : 'added'

/** A file that only became ignored, or ceased to be, was neither deleted nor added, and is not shown. */
export async function changesBetween(
  git: Git,
  from: string,
  to: string,
  excluded: ReadonlySet<BytePath>,
  signal: AbortSignal,
): Promise<Found[]> {
  if (from === to) return []
  const [earlier, later] = [await readManifest(git, from, signal), await readManifest(git, to, signal)]
  const [largeBefore, largeAfter] = [new Map(earlier.large), new Map(later.large)]
  const [outBefore, outAfter] = [mayHaveExisted(earlier), mayHaveExisted(later)]
  const candidates = new Map<BytePath, Difference>()
  for (const path of [...largeBefore.keys(), ...largeAfter.keys()])
    if (largeBefore.get(path) !== largeAfter.get(path))
      candidates.set(path, { path, before: undefined, after: undefined })
  await inSlices(await differences(git, from, to, signal), (found) => candidates.set(found.path, found))

  const found: Found[] = []
  await inSlices(candidates.values(), (difference) => {
    const { path } = difference
    const before = difference.before ?? largeBefore.get(path)
    const after = difference.after ?? largeAfter.get(path)
    if (covers(excluded, path) || (!before && outBefore(path)) || (!after && outAfter(path))) return
    const isLarge = largeBefore.has(path) || largeAfter.has(path)
    found.push(isLarge ? { ...difference, unstored: statusOf(before, after) } : difference)
  })
  return found.sort((a, b) => (a.path < b.path ? -1 : 1))
}

export async function describe(git: Git, all: Found[], options: ChangeOptions, signal: AbortSignal): Promise<Changes> {
  const wanted = options.path === undefined ? all : []
  if (wanted !== all) await inSlices(all, (found) => toText(found.path) === options.path && wanted.push(found))
  const listed = wanted.slice(0, LISTED_FILES)
  if (listed.length === 0) return { files: [], total: 0 }
  const blobsOf = ({ before, after }: Found): string[] => [before, after].flatMap((side) => side?.blob ?? [])
  const sizeOf = await sizesOf(git, listed.flatMap(blobsOf), signal)

  // Git compares two trees of just the chosen contents, named by number. So no file's name is an argument or is parsed.
  const sides: Record<'before' | 'after', TreeEntry[]> = { before: [], after: [] }
  let roomBytes = COMPARED_BYTES
  const files = listed.map((found, at) => {
    const { before, after, unstored } = found
    const status = unstored ?? statusOf(before, after)
    const file: FileChange = { path: toText(found.path), status, addedLines: 0, removedLines: 0 }
    if (before && after && before.kind !== after.kind) file.kind = { before: before.kind, after: after.kind }
    const sizes = blobsOf(found).map(sizeOf)
    const bytes = sizes.reduce((sum, size) => sum + size, 0)
    if (unstored || Math.max(...sizes) > COMPARED_FILE_BYTES) file.omitted = 'too_large'
    else if (bytes > roomBytes) file.omitted = 'too_many'
    else {
      roomBytes -= bytes
      if (before) sides.before.push({ name: `${at}`, type: 'blob', id: before.blob })
      if (after) sides.after.push({ name: `${at}`, type: 'blob', id: after.blob })
    }
    return file
  })
  const trees = [await writeTree(git, sides.before, signal), await writeTree(git, sides.after, signal)]
  const compare = (format: string): Promise<string> =>
    git.text(['diff-tree', format, '--no-renames', '--no-ext-diff', '--no-textconv', ...trees], { signal })

  for (const [, added, removed, at] of (await compare('--numstat')).matchAll(/^(\S+)\t(\S+)\t(\d+)$/gm)) {
    const counts = added === '-' ? { omitted: 'binary' } : { addedLines: Number(added), removedLines: Number(removed) }
    Object.assign(files[Number(at)] as FileChange, counts)
  }
  if (options.diffs !== false) addDiffs(files, await compare('--patch'))
  return { files, total: wanted.length }
}

function addDiffs(files: FileChange[], patch: string): void {
  const hunks = new Map<number, string>()
  // Within a hunk every line starts with a sign or a space, so no content can pass for this header.
  for (const section of `\n${patch}`.split('\ndiff --git a/').slice(1)) {
    const start = section.indexOf('\n@@ ')
    if (start !== -1) hunks.set(Number.parseInt(section, 10), section.slice(start + 1))
  }
  let roomBytes = DIFF_BYTES
  for (const [at, file] of files.entries()) {
    const whole = hunks.get(at)
    if (whole === undefined) continue
    const isCut = whole.length > FILE_DIFF_BYTES
    const diff = isCut ? whole.slice(0, whole.lastIndexOf('\n', FILE_DIFF_BYTES - 1)) : whole
    file.diff = diff.length > roomBytes ? '' : toText(diff.endsWith('\n') ? diff : `${diff}\n`)
    if (isCut || file.diff === '') file.isCut = true
    roomBytes -= file.diff === '' ? 0 : diff.length
  }
}
