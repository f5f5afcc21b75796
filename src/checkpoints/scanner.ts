import { randomUUID } from 'node:crypto'
import type { Stats } from 'node:fs'
import { access, constants, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join, relative } from 'node:path'
import { tooLarge } from './errors.ts'
import { type Git, GitFailed } from './git.ts'
import { type CheckpointLimits, MIB } from './limits.ts'
import { Lister, type ScannedFolder } from './listing.ts'
import { both, inParallel, inSlices } from './loops.ts'
import { deleteObjectsBut, type Manifest, writeCheckpoint } from './objects.ts'
import { type BytePath, onDisk, stampOf, statOf } from './paths.ts'

/** A file in our index, as it was just before git read it. */
interface IndexedFile {
  stamp: string
  bytes: number
  mode: number
  /**
   * Git compares times in whole seconds, so it misses a second change within one.
   * - `git`: that second is over, and git will notice the next change.
   * - `stamp`: only our finer stamp would show it.
   * - `nothing`: the file was so new that even the stamp might not, and it must be read again.
   */
  trust: 'git' | 'stamp' | 'nothing'
}

/** The folder as it is now. Its objects are stored, but no owner keeps them yet. */
export interface FolderScan {
  id: string
  tree: string
  manifest: Manifest
  stampOf(path: BytePath): string | undefined
}

const ATTEMPTS = 3
const COARSEST_TICK_MS = 2000

/** How long after a change another may get the same time. Some file systems count in seconds. */
const tickMs = ({ ctimeMs }: Stats): number => (ctimeMs % 1000 === 0 ? COARSEST_TICK_MS : 20)

/** Brings an index of our own up to date with the folder, reading only the files that changed. */
export class Scanner {
  readonly #git: Git
  readonly #limits: CheckpointLimits
  readonly #lister: Lister
  /** Each start has its own, because a git that outlived the last one may still be writing to that one's. */
  readonly #index: string
  /** Holds a time: the index is right about every file that has not changed since. */
  readonly #markFile: string
  #indexed: Map<BytePath, IndexedFile> | undefined
  #last: { id: string; tree: string; manifest: string } | undefined

  constructor(git: Git, limits: CheckpointLimits) {
    this.#git = git
    this.#limits = limits
    this.#lister = new Lister(git, limits)
    this.#index = join(git.dir, `index-${randomUUID()}`)
    this.#markFile = join(git.dir, 'scanned')
  }

  /** Takes over the last start's index, and clears its locks away. */
  async open(): Promise<void> {
    const names = (await readdir(this.#git.dir)).filter((name) => name.startsWith('index-'))
    const indexes = names.filter((name) => !name.endsWith('.lock'))
    if (indexes.length === 1) await rename(join(this.#git.dir, `${indexes[0]}`), this.#index)
    for (const path of names.map((name) => join(this.#git.dir, name)))
      if (path !== this.#index) await rm(path, { force: true })
  }

  async scan(folder: ScannedFolder, signal: AbortSignal): Promise<FolderScan> {
    for (let attempt = 1; ; attempt++) {
      try {
        return await this.#scan(folder, signal)
      } catch (error) {
        await this.#startOver()
        if (!(error instanceof GitFailed) || attempt === ATTEMPTS) throw error
        // Mostly a file changed while git read it. If that was not it, the index may be at fault.
        if (attempt === ATTEMPTS - 1) await this.#discardIndex()
      }
    }
  }

  /** Deletes all other objects, and keeps the index from naming one of them. */
  async keepOnly(objects: Set<string>, signal: AbortSignal): Promise<void> {
    if (this.#last && objects.has(this.#last.id)) return deleteObjectsBut(this.#git, objects, signal)
    this.#last = undefined
    // Git takes a tree that the index remembers for whole if it exists. So a deletion that is broken off costs the index.
    const aside = `${this.#index}.aside.lock`
    const isKept = objects.size > 0 && (await this.#dropAllBut(objects, signal))
    try {
      await (isKept ? rename(this.#index, aside) : this.#discardIndex())
      await deleteObjectsBut(this.#git, objects, signal)
      if (isKept) await rename(aside, this.#index)
    } catch (error) {
      await this.#discardIndex()
      await rm(aside, { force: true })
      throw error
    }
  }

  /** Says whether there is an index that is still of use. */
  async #dropAllBut(objects: Set<string>, signal: AbortSignal): Promise<boolean> {
    try {
      const dropped: BytePath[] = []
      const lines = await this.#git.fields(['ls-files', '-z', '--stage'], { index: this.#index, signal })
      await inSlices(lines, (line) => {
        const [, blob = ''] = line.split(' ', 2)
        if (!objects.has(blob)) dropped.push(line.slice(line.indexOf('\t') + 1))
      })
      await this.#drop(dropped, signal)
      return dropped.length < lines.length
    } catch (error) {
      await this.#startOver()
      if (error instanceof GitFailed) return false
      throw error
    }
  }

  async #discardIndex(): Promise<void> {
    await this.#startOver()
    await rm(this.#index, { force: true })
  }

  async #startOver(): Promise<void> {
    this.#indexed = undefined
    this.#last = undefined
    await rm(`${this.#index}.lock`, { force: true })
  }

  async #scan(folder: ScannedFolder, signal: AbortSignal): Promise<FolderScan> {
    const { root } = folder
    const startMs = Date.now()
    const call = { workTree: root, index: this.#index, signal }
    const [{ files, leftOut }, touched] = await both(
      this.#lister.list(folder, signal),
      this.#git.fields(['diff-files', '-z', '--name-only', '--ignore-submodules=all'], call).then((p) => new Set(p)),
    )
    const inherited = this.#indexed ? undefined : await this.#inherit(signal)
    const indexed = this.#indexed ?? new Map<BytePath, IndexedFile>()
    this.#indexed = indexed

    let totalBytes = 0
    const privateModes: Manifest['privateModes'] = []
    const count = (path: BytePath, { bytes, mode }: IndexedFile): void => {
      if ((mode & 0o044) !== 0o044) privateModes.push([path, mode])
      totalBytes += bytes
      if (totalBytes > this.#limits.totalBytes)
        throw tooLarge(`its files hold more than ${(this.#limits.totalBytes / MIB).toLocaleString('en')} MiB`)
    }
    const doubtful: BytePath[] = []
    await inSlices(files, (path) => {
      const file = indexed.get(path)
      if (file?.trust === 'git' && !touched.has(path)) count(path, file)
      else doubtful.push(path)
    })

    const large: Manifest['large'] = []
    const missing: BytePath[] = []
    const changed = new Set<BytePath>()
    const examine = async (path: BytePath): Promise<void> => {
      const atMs = Date.now()
      const stats = await storable(root, path)
      if (typeof stats === 'string' || stats.size > this.#limits.fileBytes) {
        files.delete(path)
        if (stats === 'unreadable') leftOut.push(path)
        else if (stats === 'absent') missing.push(path)
        else large.push([path, `${stats.size} ${stats.mtimeMs}`])
        return
      }
      const old = indexed.get(path)
      const file = indexedFileOf(stats, atMs)
      const isSame = inherited
        ? inherited.paths.has(path) && stats.ctimeMs < inherited.rightUntilMs
        : old?.trust === 'stamp' && old.stamp === file.stamp
      if (!isSame || touched.has(path)) changed.add(path)
      else if (isSecondOver(stats, atMs)) file.trust = 'git'
      indexed.set(path, file)
      count(path, file)
    }
    await inParallel(doubtful, examine, signal)

    // A changed file is dropped first, or git would skip it where the whole seconds agree.
    const dropped: BytePath[] = []
    await inSlices(inherited?.paths ?? indexed.keys(), (path) => {
      if (!files.has(path) || changed.has(path)) dropped.push(path)
    })
    await this.#drop(dropped, signal, files)
    const added = doubtful.filter((path) => changed.has(path))
    if (added.length > 0) {
      const input = `${added.join('\0')}\0`
      await this.#git.run(['update-index', '--add', '--remove', '--replace', '-z', '--stdin'], { ...call, input })
      await inParallel(added, (path) => settle(root, path, indexed.get(path) as IndexedFile), signal)
    }

    const last = dropped.length + added.length === 0 ? this.#last : undefined
    const tree = last?.tree ?? (await this.#git.text(['write-tree'], { index: this.#index, signal })).trim()
    await writeFile(this.#markFile, `${startMs - COARSEST_TICK_MS - 1000}`)
    const manifest: Manifest = {
      folder: [encodeURI(root), encodeURI(relative(this.#git.dir, root))],
      leftOut: leftOut.sort(),
      missing: missing.sort(),
      large: large.sort(byPath),
      privateModes: privateModes.sort(byPath),
    }
    const json = JSON.stringify(manifest)
    const id = last?.manifest === json ? last.id : await writeCheckpoint(this.#git, tree, json, signal)
    this.#last = { id, tree, manifest: json }
    return { id, tree, manifest, stampOf: (path) => indexed.get(path)?.stamp }
  }

  /** What the index holds from an earlier start, or from a scan that was broken off. */
  async #inherit(signal: AbortSignal): Promise<{ paths: Set<BytePath>; rightUntilMs: number }> {
    const paths = new Set<BytePath>()
    await inSlices(await this.#git.fields(['ls-files', '-z'], { index: this.#index, signal }), (p) => paths.add(p))
    return { paths, rightUntilMs: Number(await readFile(this.#markFile, 'utf8').catch(() => 0)) }
  }

  /** Takes paths out of the index, and forgets all of them but those that are `returning`. */
  async #drop(paths: BytePath[], signal: AbortSignal, returning?: Set<BytePath>): Promise<void> {
    if (paths.length === 0) return
    const lines: string[] = []
    // From the end, so that git does not move the whole index up for each.
    await inSlices(paths.toReversed(), (path) => {
      lines.push(`0 ${'0'.repeat(40)}\t${path}\0`)
      if (!returning?.has(path)) this.#indexed?.delete(path)
    })
    await this.#git.run(['update-index', '-z', '--index-info'], { index: this.#index, input: lines.join(''), signal })
  }
}

const byPath = ([a]: [BytePath, unknown], [b]: [BytePath, unknown]): number => (a < b ? -1 : 1)

const isSecondOver = (stats: Stats, atMs: number): boolean =>
  Math.floor(stats.ctimeMs / 1000) < Math.floor((atMs - tickMs(stats)) / 1000)

function indexedFileOf(stats: Stats, atMs: number): IndexedFile {
  const trust = stats.ctimeMs < atMs - tickMs(stats) ? 'stamp' : 'nothing'
  return { stamp: stampOf(stats), bytes: stats.size, mode: stats.mode & 0o777, trust }
}

/** Leaves a file to git's watch if it held still while git read it. */
async function settle(root: string, path: BytePath, file: IndexedFile): Promise<void> {
  const atMs = Date.now()
  const stats = await statOf(onDisk(root, path))
  if (!stats || stampOf(stats) !== file.stamp) file.trust = 'nothing'
  else if (file.trust === 'stamp' && isSecondOver(stats, atMs)) file.trust = 'git'
}

async function storable(root: string, path: BytePath): Promise<Stats | 'absent' | 'unreadable'> {
  const place = onDisk(root, path)
  try {
    const stats = await statOf(place)
    if (!stats || stats.isDirectory()) return 'absent'
    // Git refuses a link of this name.
    if (stats.isSymbolicLink()) return /(^|\/)\.gitmodules(\/|$)/i.test(path) ? 'unreadable' : stats
    if (!stats.isFile()) return 'unreadable'
    if (stats.uid !== process.getuid?.() || !(stats.mode & 0o400)) await access(place, constants.R_OK)
    return stats
  } catch {
    return 'unreadable'
  }
}
