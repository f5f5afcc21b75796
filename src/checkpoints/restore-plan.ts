import { createHash } from 'node:crypto'
import type { Stats } from 'node:fs'
import { readdir } from 'node:fs/promises'
import { refuse } from '../core/errors.ts'
import type { SkippedFile } from '../core/state/forks.ts'
import type { Git } from './git.ts'
import type { ScannedFolder } from './listing.ts'
import { inParallel, inSlices } from './loops.ts'
import { type Difference, differences, mayHaveExisted, readManifest } from './objects.ts'
import { type BytePath, brokenParent, covers, onDisk, statOf, toText } from './paths.ts'
import type { FolderScan } from './scanner.ts'

/** A file that a restore leaves as it is, though it may differ from the checkpoint. */

export interface RestorePlan {
  /** From the present to the checkpoint. */
  steps: Difference[]
  skipped: SkippedFile[]
  privateModes: Map<BytePath, number>
  /** Stands for the covered files and for this plan. A build that writes ignored files elsewhere leaves it valid. */
  token: string
}

/** Decides what a restore does. It replaces or deletes only what `present` holds. */
export async function planRestore(
  git: Git,
  { root, excluded }: ScannedFolder,
  present: FolderScan,
  id: string,
  signal: AbortSignal,
): Promise<RestorePlan> {
  const target = await readManifest(git, id, signal)
  if (target.folder.every((name, at) => name !== present.manifest.folder[at]))
    refuse('wrong_state', `That checkpoint is of another working folder, ${decodeURI(target.folder[0])}.`)

  const all = await differences(git, present.id, id, signal)
  const reasons = new Map<BytePath, SkippedFile['reason']>()
  const largeNow = new Map(present.manifest.large)
  for (const [path, stamp] of target.large) if (largeNow.get(path) !== stamp) reasons.set(path, 'not_held')
  const wasLeftOut = mayHaveExisted(target)
  const leaving = new Set<BytePath>()
  const coming: BytePath[] = []
  await inSlices(all, ({ path, before, after }) => {
    if (covers(excluded, path)) return
    if (!before) coming.push(path)
    else if (!after && (reasons.has(path) || wasLeftOut(path))) reasons.set(path, 'not_held')
    else if (!after) leaving.add(path)
  })

  // Where names ignore case, a file that was renamed from `a` to `A` seems to stand in its own way.
  const leavingInodes = new Set<string>()
  await inSlices(leaving, (path) => leavingInodes.add(`${present.stampOf(path)?.split(' ')[0]}`))
  const isLeaving = (path: BytePath, stats: Stats): boolean =>
    leaving.has(path) || (stats.nlink === 1 && leavingInodes.has(`${stats.ino}`))
  const willBeClear = async (path: BytePath): Promise<boolean> => {
    signal.throwIfAborted()
    const stats = await statOf(onDisk(root, path))
    if (!stats?.isDirectory()) return !stats || isLeaving(path, stats)
    if (excluded.has(path)) return false
    for (const name of await readdir(onDisk(root, path), 'latin1'))
      if (!(await willBeClear(`${path}/${name}`))) return false
    return true
  }
  const hasRoom = async (path: BytePath): Promise<boolean> => {
    const parent = await brokenParent(root, path)
    return parent ? !parent.stats || isLeaving(parent.path, parent.stats) : willBeClear(path)
  }
  await inParallel(
    coming,
    async (path) => {
      if (!(await hasRoom(path).catch(() => false))) reasons.set(path, 'in_the_way')
    },
    signal,
  )
  signal.throwIfAborted()

  const steps: Difference[] = []
  const hash = createHash('sha256').update(`${id} ${present.tree}`)
  await inSlices(all, (step) => {
    if (reasons.has(step.path) || covers(excluded, step.path)) return
    steps.push(step)
    hash.update(`\0${step.path}`)
  })
  const skipped: SkippedFile[] = []
  await inSlices([...reasons.keys()].sort(), (path) => {
    if (!covers(excluded, path))
      skipped.push({ path: toText(path), reason: reasons.get(path) as SkippedFile['reason'] })
  })
  return { steps, skipped, privateModes: new Map(target.privateModes), token: hash.digest('base64url') }
}
