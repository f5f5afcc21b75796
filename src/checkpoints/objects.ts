// A checkpoint is a git tree of two entries: `files`, and a `manifest` of what a tree can't say. Its id is that tree's.
import { readdir, rm } from 'node:fs/promises'
import { join } from 'node:path'
import type { Git } from './git.ts'
import { MIB } from './limits.ts'
import { inParallel, inSlices } from './loops.ts'
import { type BytePath, covers } from './paths.ts'

export interface Manifest {
  /** The working folder's path, and the way to it from our own. One of them outlasts a move of the project. */
  folder: [string, string]
  /** What was there but is not held, so that its absence from `files` is not taken for its absence from the disk. */
  leftOut: BytePath[]
  /** Tracked files that were not there, though the ignored folder around them was. */
  missing: BytePath[]
  /** The files that were too large, each with its size and time. */
  large: [BytePath, string][]
  /** The modes of files that not everybody may read. Git keeps only whether a file is executable. */
  privateModes: [BytePath, number][]
}

export interface Version {
  kind: 'file' | 'executable' | 'link'
  blob: string
}

export interface Difference {
  path: BytePath
  before: Version | undefined
  after: Version | undefined
}

export interface TreeEntry {
  name: string
  type: 'blob' | 'tree'
  id: string
}

const KINDS: Record<string, Version['kind']> = { 100644: 'file', 100755: 'executable', 120000: 'link' }
const BATCH_BYTES = 16 * MIB

export async function writeTree(git: Git, entries: TreeEntry[], signal: AbortSignal): Promise<string> {
  const lines = entries.map(({ name, type, id }) => `${type === 'tree' ? '040000' : '100644'} ${type} ${id}\t${name}\n`)
  return (await git.text(['mktree'], { input: lines.join(''), signal })).trim()
}

/** `manifest` is the JSON of one. */
export async function writeCheckpoint(git: Git, tree: string, manifest: string, signal: AbortSignal): Promise<string> {
  const blob = (await git.text(['hash-object', '-w', '--stdin'], { input: manifest, signal })).trim()
  const entries: TreeEntry[] = [
    { name: 'files', type: 'tree', id: tree },
    { name: 'manifest', type: 'blob', id: blob },
  ]
  return writeTree(git, entries, signal)
}

export async function readManifest(git: Git, id: string, signal: AbortSignal): Promise<Manifest> {
  return JSON.parse(await git.text(['cat-file', 'blob', `${id}:manifest`], { signal }))
}

/** Whether a file that a checkpoint lacks may have been on the disk all the same. */
export function mayHaveExisted(manifest: Manifest): (path: BytePath) => boolean {
  const [leftOut, missing] = [new Set(manifest.leftOut), new Set(manifest.missing)]
  return (path) => covers(leftOut, path) && !missing.has(path)
}

export async function differences(git: Git, from: string, to: string, signal: AbortSignal): Promise<Difference[]> {
  const fields = await git.fields(['diff-tree', '-r', '-z', '--no-renames', `${from}:files`, `${to}:files`], { signal })
  const version = (mode = '', blob = ''): Version | undefined => KINDS[mode] && { kind: KINDS[mode], blob }
  const found: Difference[] = []
  await inSlices(fields.entries(), ([at, path]) => {
    if (at % 2 === 0) return
    const [modeBefore, modeAfter, before, after] = (fields[at - 1] as string).slice(1).split(' ')
    found.push({ path, before: version(modeBefore, before), after: version(modeAfter, after) })
  })
  return found
}

/** Throws if one of the blobs is missing. */
export async function sizesOf(git: Git, blobs: string[], signal: AbortSignal): Promise<(blob: string) => number> {
  const input = blobs.map((blob) => `${blob}\n`).join('')
  const sizes = new Map<string, number>()
  await inSlices((await git.text(['cat-file', '--batch-check'], { input, signal })).split('\n'), (line) => {
    const [blob = '', type, size] = line.split(' ')
    if (type === 'missing') throw new Error(`the content ${blob} is missing from ${git.dir}`)
    sizes.set(blob, Number(size))
  })
  return (blob) => sizes.get(blob) as number
}

/** Gives the items with their contents, a few megabytes at a time. */
export async function* withContents<Item extends { blob: string; bytes: number }>(
  git: Git,
  items: Item[],
): AsyncGenerator<[Item, Buffer][]> {
  for (let next = 0; next < items.length; ) {
    const batch: Item[] = []
    for (let bytes = 0; bytes < BATCH_BYTES && batch.length < 2000 && next < items.length; next++) {
      const item = items[next] as Item
      batch.push(item)
      bytes += item.bytes
    }
    const { output } = await git.run(['cat-file', '--batch'], { input: batch.map(({ blob }) => `${blob}\n`).join('') })
    let end = -1
    yield batch.map((item) => {
      const header = `${item.blob} blob ${item.bytes}\n`
      const start = end + 1 + header.length
      if (output.toString('latin1', end + 1, start) !== header) throw new Error(`the content ${item.blob} is damaged`)
      end = start + item.bytes
      return [item, output.subarray(start, end)]
    })
  }
}

export async function objectsOf(git: Git, ids: Set<string>, signal: AbortSignal): Promise<Set<string>> {
  const objects = new Set<string>()
  if (ids.size === 0) return objects
  const args = ['rev-list', '--objects', '--no-object-names', '--ignore-missing', '--missing=allow-any', '--stdin']
  const output = await git.text(args, { input: `${[...ids].join('\n')}\n`, signal })
  await inSlices(output.split('\n'), (id) => objects.add(id))
  return objects
}

/** Not `git prune`, which would outlive a `kill -9` of this process and delete what the next one stores. */
export async function deleteObjectsBut(git: Git, wanted: Set<string>, signal: AbortSignal): Promise<void> {
  const objects = join(git.dir, 'objects')
  for (const folder of await readdir(objects)) {
    // Any other folder is what an interrupted write has left.
    const names = /^[0-9a-f]{2}$/.test(folder) ? await readdir(join(objects, folder)) : ['']
    await inParallel(
      names.filter((name) => !wanted.has(folder + name)),
      (name) => rm(join(objects, folder, name), { recursive: true, force: true, maxRetries: 3 }),
      signal,
    )
  }
}
