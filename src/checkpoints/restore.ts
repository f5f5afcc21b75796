import { randomBytes } from 'node:crypto'
import type { Stats } from 'node:fs'
import { mkdir, open, readdir, rename, rm, rmdir, symlink, unlink } from 'node:fs/promises'
import { causeOf, systemCodeOf } from '../core/errors.ts'
import type { SkippedFile } from '../core/state/forks.ts'
import type { Git } from './git.ts'
import type { ScannedFolder } from './listing.ts'
import { inParallel, inSlices } from './loops.ts'
import { sizesOf, type Version, withContents } from './objects.ts'
import { type BytePath, brokenParent, onDisk, parentsOf, stampOf, statOf, toText } from './paths.ts'
import type { RestorePlan } from './restore-plan.ts'
import type { FolderScan } from './scanner.ts'

class Changed extends Error {}

/**
 * Carries out a plan, and gives the files that it could not. It looks at each file once more just before it touches it.
 * The signal counts only until the first change: half a restore is worse than a late stop.
 */
export async function applyRestore(
  git: Git,
  { root, excluded }: ScannedFolder,
  present: FolderScan,
  { steps, privateModes }: RestorePlan,
  signal: AbortSignal,
): Promise<SkippedFile[]> {
  const blobs = steps.flatMap(({ after }) => after?.blob ?? [])
  const sizeOf = await sizesOf(git, blobs, signal)
  const writes: (Version & { path: BytePath; bytes: number })[] = []
  const deletions: BytePath[] = []
  await inSlices(steps, ({ path, after }) =>
    after ? writes.push({ ...after, path, bytes: sizeOf(after.blob) }) : deletions.push(path),
  )
  signal.throwIfAborted()

  const skipped: SkippedFile[] = []
  const skip = (path: BytePath, error: unknown): void => {
    const why = error instanceof Changed ? undefined : (systemCodeOf(error) ?? causeOf(error))
    skipped.push({ path: toText(path), ...(why ? { reason: 'failed', cause: why } : { reason: 'changed' }) })
  }
  /** What stands at a path, which must be what the present's checkpoint holds of it. */
  const held = async (path: BytePath): Promise<Stats | undefined> => {
    if (await brokenParent(root, path)) throw new Changed()
    const stats = await statOf(onDisk(root, path))
    if ((stats && stampOf(stats)) !== present.stampOf(path)) throw new Changed()
    return stats
  }
  const remove = async (path: BytePath): Promise<void> => {
    await held(path)
    await unlink(onDisk(root, path))
  }
  const write = async (path: BytePath, kind: Version['kind'], content: Buffer): Promise<void> => {
    await makeParents(root, path)
    const place = onDisk(root, path)
    const old = await statOf(place)
    if (old?.isDirectory()) await removeEmpty(root, path)
    // A rename never writes through a link, and leaves no half file after a crash.
    const name = `.turnwise-restore-${randomBytes(8).toString('hex')}`
    const draft = onDisk(root, path.slice(0, path.lastIndexOf('/') + 1) + name)
    try {
      if (kind === 'link') await symlink(content, draft)
      else await writeDraft(draft, content, kind === 'executable', old, privateModes.get(path))
      await held(path)
      await rename(draft, place)
    } catch (error) {
      await rm(draft, { force: true })
      throw error
    }
  }

  await inParallel(deletions, (path) => remove(path).catch((error) => skip(path, error)))
  let tried = 0
  try {
    for await (const batch of withContents(git, writes)) {
      await inParallel(batch, ([{ path, kind }, content]) => write(path, kind, content).catch((e) => skip(path, e)))
      tried += batch.length
    }
  } catch (error) {
    // Files have changed by now, so the caller must still get the way back.
    for (const { path } of writes.slice(tried)) skip(path, error)
  }

  const parents = new Set<BytePath>()
  await inSlices(deletions, (path) => {
    for (const parent of parentsOf(path)) parents.add(parent)
  })
  for (const parent of [...parents].sort().reverse())
    if (!excluded.has(parent) && !(await brokenParent(root, parent).catch(() => true)))
      // One that still holds something refuses, and stays.
      await rmdir(onDisk(root, parent)).catch(() => {})
  return skipped
}

async function makeParents(root: string, path: BytePath): Promise<void> {
  for (let parent = await brokenParent(root, path); parent; parent = await brokenParent(root, path)) {
    if (parent.stats) throw new Changed()
    await mkdir(onDisk(root, parent.path)).catch((error) => systemCodeOf(error) === 'EEXIST' || Promise.reject(error))
  }
}

/** Removes a folder that holds nothing but folders. */
async function removeEmpty(root: string, path: BytePath): Promise<void> {
  if (!(await statOf(onDisk(root, path)))?.isDirectory()) throw new Changed()
  for (const name of await readdir(onDisk(root, path), 'latin1')) await removeEmpty(root, `${path}/${name}`)
  await rmdir(onDisk(root, path))
}

/** A private file comes back private. Any other keeps the owner and the permissions of the one that it replaces. */
async function writeDraft(
  draft: Buffer,
  content: Buffer,
  isExecutable: boolean,
  old: Stats | undefined,
  privateMode: number | undefined,
): Promise<void> {
  let mode = privateMode
  if (old?.isFile()) {
    const plain = old.mode & 0o666
    const isAlike = Boolean(old.mode & 0o100) === isExecutable
    const kept = isAlike ? old.mode & 0o777 : plain | (isExecutable ? 0o100 | ((plain & 0o044) >> 2) : 0)
    mode = kept & ((privateMode ?? 0o777) | 0o700)
  }
  const file = await open(draft, 'wx', mode ?? (isExecutable ? 0o777 : 0o666))
  try {
    await file.writeFile(content)
    // Only root may give a file away.
    if (old?.isFile()) await file.chown(old.uid, old.gid).catch(() => {})
    if (mode !== undefined) await file.chmod(mode)
  } finally {
    await file.close()
  }
}
