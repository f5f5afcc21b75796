import { setMaxListeners } from 'node:events'
import { mkdir, realpath, rm, writeFile } from 'node:fs/promises'
import { join, resolve } from 'node:path'
import { causeOf, refuse, TurnwiseError } from '../core/errors.ts'
import type { SkippedFile } from '../core/state/forks.ts'
import { HOUR_MS } from '../core/time.ts'
import type { Changes, RestorePreview } from '../runtime/forks/working-folder.ts'
import { Slots } from '../runtime/limits/slots.ts'
import { type ChangeOptions, changesBetween, describe, LISTED_FILES } from './changes.ts'
import { CheckpointGone, CheckpointsUnavailable, FolderChanged } from './errors.ts'
import { Git } from './git.ts'
import { type CheckpointLimits, DEFAULT_LIMITS } from './limits.ts'
import type { ScannedFolder } from './listing.ts'
import { inSlices } from './loops.ts'
import { objectsOf } from './objects.ts'
import { type KeptCheckpoint, Owners } from './owners.ts'
import { below, placesOf, stampOf, statOf, toBytePath } from './paths.ts'
import { applyRestore } from './restore.ts'
import { planRestore } from './restore-plan.ts'
import { type FolderScan, Scanner } from './scanner.ts'

export { CheckpointGone, CheckpointsUnavailable, FolderChanged } from './errors.ts'
export type { CheckpointLimits } from './limits.ts'

export interface CheckpointOptions {
  workdir: string
  /** A folder for nothing else, used by one process at a time. It may lie in the working folder. */
  dir: string
  /** Files and folders that are never stored, shown or restored. A relative one starts at the working folder. */
  exclude?: readonly string[] | (() => readonly string[])
  limits?: Partial<CheckpointLimits>
  nowMs?: () => number
  /** Hears of a failure of the pruning, which runs in the background. */
  onError?: (error: unknown) => void
}

type Skips = Pick<RestorePreview, 'skipped' | 'skippedTotal'>

export interface Restored extends Changes, Skips {
  /** The checkpoint of the folder just before. Restoring that one undoes this. */
  undoId: string
}

interface Stoppable {
  signal?: AbortSignal | undefined
}

interface RestoreOptions extends Stoppable {
  /** A preview's token. Without it, the folder may be in any state. */
  expected?: string | undefined
  owner: string
  name?: string
  /** Gets the checkpoint that undoes it. If it throws, no file changes. It must not wait for another call of these. */
  beforeWriting?(undoId: string, total: number): Promise<unknown>
}

/** Touches nothing until its first use. */
export function openCheckpoints(options: CheckpointOptions): Checkpoints {
  return new Checkpoints(options)
}

export type { Checkpoints }

/** The checkpoints of one working folder. Calls run one at a time, in the order that they were made. */
class Checkpoints {
  readonly #options: CheckpointOptions
  readonly #workdir: string
  readonly #dir: string
  /** Exists from before an owner is forgotten until its contents are gone, so that a crash can't leave them behind. */
  readonly #sweepMark: string
  readonly #limits: CheckpointLimits
  readonly #nowMs: () => number
  readonly #git: Git
  readonly #scanner: Scanner
  readonly #owners: Owners
  readonly #turn = new Slots(1)
  readonly #closing = new AbortController()
  #isOpen = false
  /** A preview, a stop or a crash leaves contents that no checkpoint holds. */
  #mayHoldStrays = true
  #prunedAtMs = Number.NEGATIVE_INFINITY
  #tooLarge: { error: CheckpointsUnavailable; untilMs: number; rules: string | undefined } | undefined

  constructor(options: CheckpointOptions) {
    this.#options = options
    this.#workdir = resolve(options.workdir)
    this.#dir = resolve(options.dir)
    this.#sweepMark = join(this.#dir, 'sweep-due')
    this.#limits = { ...DEFAULT_LIMITS }
    for (const [name, value] of Object.entries(options.limits ?? {})) {
      if (value === undefined) continue
      if (!(value >= 1)) refuse('invalid_config', `The checkpoints' limit "${name}" must be at least 1.`)
      this.#limits[name as keyof CheckpointLimits] = value
    }
    this.#nowMs = options.nowMs ?? Date.now
    this.#git = new Git(join(this.#dir, 'git'), this.#workdir)
    this.#scanner = new Scanner(this.#git, this.#limits)
    this.#owners = new Owners(join(this.#dir, 'owners'))
  }

  /** Gives the checkpoint's id. A folder in the same state gets the same id, whoever asks. */
  async take(owner: string, name: string, { signal }: Stoppable = {}): Promise<string> {
    const taken = await this.#run(signal, async (signal) => {
      const { id } = await this.#scan(await this.#folder(), signal)
      await this.#add(owner, [{ id, name, atMs: this.#nowMs() }])
      return id
    })
    if (this.#nowMs() - this.#prunedAtMs >= HOUR_MS) {
      this.#prunedAtMs = this.#nowMs()
      this.prune().catch((error) => this.#closing.signal.aborted || this.#options.onError?.(error))
    }
    return taken
  }

  /** An owner's checkpoints, oldest first. */
  list(owner: string): Promise<KeptCheckpoint[]> {
    return this.#run(undefined, async () => structuredClone(this.#owners.of(owner)))
  }

  changes(from: string, to: string, options: ChangeOptions = {}): Promise<Changes> {
    return this.#run(options.signal, async (signal) => {
      this.#demand(from)
      this.#demand(to)
      const found = await changesBetween(this.#git, from, to, (await this.#folder()).excluded, signal)
      return describe(this.#git, found, options, signal)
    })
  }

  /** What `restore` would do now. A file that it would bring back counts as added. */
  previewRestore(id: string, options: ChangeOptions = {}): Promise<RestorePreview> {
    return this.#run(options.signal, async (signal) => {
      this.#demand(id)
      const folder = await this.#folder()
      const { steps, skipped, token } = await planRestore(
        this.#git,
        folder,
        await this.#scan(folder, signal),
        id,
        signal,
      )
      return { ...(await describe(this.#git, steps, options, signal)), ...skipsOf(skipped), token }
    })
  }

  /** Before anything changes, the present is kept for `owner`, under `name`. */
  restore(id: string, options: RestoreOptions): Promise<Restored> {
    const { expected, owner, name = 'before a restore' } = options
    return this.#run(options.signal, async (signal) => {
      this.#demand(id)
      const folder = await this.#folder()
      const present = await this.#scan(folder, signal)
      const plan = await planRestore(this.#git, folder, present, id, signal)
      if (expected !== undefined && plan.token !== expected) throw new FolderChanged()
      const { files, total } = await describe(this.#git, plan.steps, { diffs: false }, signal)
      await this.#add(owner, [{ id: present.id, name, atMs: this.#nowMs() }])
      await options.beforeWriting?.(present.id, total)
      const failed = await applyRestore(this.#git, folder, present, plan, signal)
      const failedPaths = new Set(failed.map(({ path }) => path))
      return {
        undoId: present.id,
        files: files.filter(({ path }) => !failedPaths.has(path)),
        total: total - failed.length,
        ...skipsOf(failed.concat(plan.skipped)),
      }
    })
  }

  /** Makes `owner` a keeper of these too, and gives those that still exist. Their age starts anew. */
  keep(owner: string, ids: readonly string[]): Promise<string[]> {
    return this.#run(undefined, async () => {
      const names = new Map<string, string>()
      await inSlices(this.#owners.all(), ({ id, name }) => names.set(id, name))
      const atMs = this.#nowMs()
      const kept = [...new Set(ids)].flatMap((id) => {
        const name = names.get(id)
        return name === undefined ? [] : [{ id, name, atMs }]
      })
      await this.#add(owner, kept)
      return kept.map(({ id }) => id)
    })
  }

  /** Once this resolves, what only this owner's checkpoints held is gone from the disk. */
  async forget(owner: string): Promise<void> {
    if (!this.#isOpen && !(await statOf(this.#dir))) return
    await this.#run(undefined, async (signal) => {
      // Even an owner without checkpoints may have caused contents to be stored, by a `take` that was stopped.
      if (this.#owners.of(owner).length > 0 || this.#mayHoldStrays) await writeFile(this.#sweepMark, '')
      await this.#owners.set(owner, [])
      await this.#sweepIfDue(signal)
    })
  }

  /** Drops the checkpoints that are too old, and frees the disk of all dropped ones. `take` starts it once an hour. */
  async prune({ signal }: Stoppable = {}): Promise<void> {
    if (!this.#isOpen && !(await statOf(this.#dir))) return
    await this.#run(signal, async (signal) => {
      for (const owner of this.#owners.names()) {
        const all = this.#owners.of(owner)
        const young = all.filter(({ atMs }) => this.#nowMs() - atMs <= this.#limits.ageMs)
        if (young.length === all.length) continue
        await writeFile(this.#sweepMark, '')
        await this.#owners.set(owner, young)
      }
      if (this.#mayHoldStrays) await writeFile(this.#sweepMark, '')
      await this.#sweepIfDue(signal)
    })
  }

  /** Ends what is running, but lets a restore that has begun to write finish. */
  async close(): Promise<void> {
    this.#closing.abort(new TurnwiseError('closed', 'The checkpoints are closed.'))
    const release = await this.#waitForTurn(new AbortController().signal)
    release()
  }

  async #run<Value>(stop: AbortSignal | undefined, work: (signal: AbortSignal) => Promise<Value>): Promise<Value> {
    const signal = AbortSignal.any(stop ? [stop, this.#closing.signal] : [this.#closing.signal])
    setMaxListeners(0, signal)
    const release = await this.#waitForTurn(signal)
    try {
      await this.#open()
      return await work(signal)
    } catch (error) {
      if (error instanceof TurnwiseError || (signal.aborted && error === signal.reason)) throw error
      throw new TurnwiseError('store_failed', `The checkpoints of the files failed: ${causeOf(error)}`, {
        cause: error,
      })
    } finally {
      release()
    }
  }

  #waitForTurn(signal: AbortSignal): Promise<() => void> {
    return new Promise((resolve, reject) => {
      signal.throwIfAborted()
      const leave = (): void => {
        release()
        reject(signal.reason)
      }
      const release = this.#turn.take(() => {
        signal.removeEventListener('abort', leave)
        resolve(release)
      })
      signal.addEventListener('abort', leave, { once: true })
    })
  }

  async #open(): Promise<void> {
    if (this.#isOpen) return
    await mkdir(this.#dir, { recursive: true, mode: 0o700 })
    // The user's repository may be around us.
    await writeFile(join(this.#dir, '.gitignore'), '*\n', { flag: 'wx' }).catch(() => {})
    await this.#git.create()
    await this.#scanner.open()
    await this.#owners.open()
    this.#isOpen = true
  }

  /** Worked out for each call, because a path that is off limits may have become a link since the last. */
  async #folder(): Promise<ScannedFolder> {
    const unusable = (why: string): Error =>
      new CheckpointsUnavailable('no_folder', `The working folder ${this.#workdir} gets no checkpoints: ${why}.`)
    const root = await realpath(this.#workdir).catch(() => undefined)
    if (!root || !(await statOf(root))?.isDirectory()) throw unusable('there is no such folder')
    const { exclude = [] } = this.#options
    const paths = [this.#dir, ...(typeof exclude === 'function' ? exclude() : exclude)]
    const places = paths.flatMap((path) => placesOf(resolve(root, path)))
    const around = places.find((place) => below(place, root) !== undefined)
    if (around) throw unusable(`it lies in ${around}, which is off limits`)
    return { root, excluded: new Set(places.flatMap((place) => below(root, place) ?? []).map(toBytePath)) }
  }

  /** A folder that was too large is left alone for an hour, or until its .gitignore changes. */
  async #scan(folder: ScannedFolder, signal: AbortSignal): Promise<FolderScan> {
    const ignoreFile = await statOf(join(folder.root, '.gitignore'))
    const rules = ignoreFile && stampOf(ignoreFile)
    const last = this.#tooLarge
    if (last && last.rules === rules && this.#nowMs() < last.untilMs) throw last.error
    this.#mayHoldStrays = true
    try {
      return await this.#scanner.scan(folder, signal)
    } catch (error) {
      if (error instanceof CheckpointsUnavailable && error.reason === 'too_large')
        this.#tooLarge = { error, untilMs: this.#nowMs() + HOUR_MS, rules }
      throw error
    }
  }

  #demand(id: string): void {
    if (!this.#owners.all().some((kept) => kept.id === id)) throw new CheckpointGone()
  }

  async #add(owner: string, added: KeptCheckpoint[]): Promise<void> {
    const isAgain = (old: KeptCheckpoint): boolean => added.some(({ id, name }) => id === old.id && name === old.name)
    const all = [...this.#owners.of(owner).filter((old) => !isAgain(old)), ...added]
    if (all.length > this.#limits.perOwner) await writeFile(this.#sweepMark, '')
    await this.#owners.set(owner, all.slice(-this.#limits.perOwner))
  }

  async #sweepIfDue(signal: AbortSignal): Promise<void> {
    if (!(await statOf(this.#sweepMark))) return
    const ids = new Set<string>()
    await inSlices(this.#owners.all(), ({ id }) => ids.add(id))
    await this.#scanner.keepOnly(await objectsOf(this.#git, ids, signal), signal)
    await rm(this.#sweepMark)
    this.#mayHoldStrays = false
  }
}

const skipsOf = (all: SkippedFile[]): Skips => ({ skipped: all.slice(0, LISTED_FILES), skippedTotal: all.length })
