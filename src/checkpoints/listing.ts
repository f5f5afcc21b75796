import { join } from 'node:path'
import { tooLarge } from './errors.ts'
import { type Git, type GitCall, GitFailed } from './git.ts'
import type { CheckpointLimits } from './limits.ts'
import { inParallel, inSlices } from './loops.ts'
import { type BytePath, below, brokenParent, covers, toBytePath, toText } from './paths.ts'
import { type Repository, repositoryAt, topOf } from './repositories.ts'

/** The working folder, with no link in its path, and what is off limits in it. */
export interface ScannedFolder {
  root: string
  excluded: ReadonlySet<BytePath>
}

export interface Listing {
  files: Set<BytePath>
  /** Files and whole folders that are there, but ignored, off limits or unreadable. */
  leftOut: BytePath[]
}

interface Status {
  files: BytePath[]
  /** Repositories, each with a slash at its end. */
  nested: BytePath[]
  /** As git names them, from the top of their repository. */
  ignored: BytePath[]
}

/** Against an empty index, this names every file, and an ignored folder without entering it. */
const STATUS = ['status', '--porcelain', '-z', '--untracked-files=all', '--ignored=matching', '--no-renames']

/** Git stores no such path. */
const REFUSED = /(^|\/)(\.git|\.\.?|)(\/|$)/i

const isAllowed = (path: BytePath, excluded: ReadonlySet<BytePath>): boolean =>
  !covers(excluded, path) && !REFUSED.test(path)

/** Says which files a checkpoint covers. Each repository in the folder goes by its own ignore rules, as in git. */
export class Lister {
  readonly #git: Git
  readonly #limits: CheckpointLimits
  /** Each repository's last listing. Mostly the next is the same, and need not be parsed again. */
  readonly #statuses = new Map<BytePath, Status & { key: string; output: Buffer }>()
  readonly #tracked = new Map<string, { key: string; paths: BytePath[] }>()

  constructor(git: Git, limits: CheckpointLimits) {
    this.#git = git
    this.#limits = limits
  }

  async list(folder: ScannedFolder, signal: AbortSignal): Promise<Listing> {
    const listing: Listing = { files: new Set(), leftOut: [...folder.excluded] }
    const endMs = performance.now() + this.#limits.listingMs
    for (let parts = ['']; parts.length > 0; ) {
      if (performance.now() > endMs) throw tooLarge(`reading it takes more than ${this.#limits.listingMs / 1000} s`)
      const nested: BytePath[] = []
      await inParallel(parts, (part) => this.#listPart(folder, part, listing, nested, signal), signal)
      parts = nested
    }
    return listing
  }

  /** `part` is empty for the folder itself, and otherwise a nested repository's path with a slash at its end. */
  async #listPart(
    { root, excluded }: ScannedFolder,
    part: BytePath,
    { files, leftOut }: Listing,
    nested: BytePath[],
    signal: AbortSignal,
  ): Promise<void> {
    const { call, repository, way } = await this.#placeOf(join(root, toText(part)), part === '', signal)
    const scope = way ? ['--', `:(literal)${way}`] : ['--']
    const prefix = toBytePath(way)
    const inside = (paths: BytePath[]): BytePath[] =>
      paths.flatMap((path) => (path.startsWith(prefix) ? [part + path.slice(prefix.length).replace(/\/$/, '')] : []))
    // This only spares git the walk through them. `isAllowed` is what keeps them out.
    const skips = [...excluded]
      .filter((path) => path.startsWith(part) && toBytePath(toText(path)) === path)
      .map((path) => `:(exclude,literal)${way}${toText(path.slice(part.length))}`)
    const { output, warnings } = await this.#git.run([...STATUS, ...scope, ...skips], call)

    const key = [way, ...excluded].join('\0')
    const known = this.#statuses.get(part)
    const status =
      known?.key === key && known.output.equals(output)
        ? known
        : { key, output, ...(await this.#parse(output, prefix, part, excluded)) }
    this.#statuses.set(part, status)
    const { ignored } = status
    const add = (path: BytePath): void => this.#limitFiles(files.add(path).size)
    await inSlices(status.files, add)
    for (const path of status.nested) {
      // A process can't be started in a folder whose name is not UTF-8.
      if (toBytePath(toText(path)) === path) nested.push(path)
      else leftOut.push(path.slice(0, -1))
    }
    const unreadable = Array.from(warnings.matchAll(/could not open directory '(.+?)': /gs), ([, path]) => `${path}`)
    await inSlices(inside([...ignored, ...unreadable]), (path) => leftOut.push(path))

    if (ignored.length === 0 || !repository.index) return
    const tracked = inside(await this.#trackedThoughIgnored(repository.index, ignored, scope, call))
    await inParallel(
      tracked.filter((path) => isAllowed(path, excluded)),
      async (path) => {
        // Git has not walked here, so a link may be on the way.
        if (!(await brokenParent(root, path).catch(() => true))) add(path)
      },
      signal,
    )
  }

  async #parse(output: Buffer, prefix: BytePath, part: BytePath, excluded: ReadonlySet<BytePath>): Promise<Status> {
    const status: Status = { files: [], nested: [], ignored: [] }
    await inSlices(recordsOf(output.toString('latin1')), (record) => {
      const path = part + record.slice(3 + prefix.length)
      if (record.startsWith('!!')) status.ignored.push(record.slice(3))
      else if (!isAllowed(path.replace(/\/$/, ''), excluded)) return
      else if (path.endsWith('/')) status.nested.push(path)
      else this.#limitFiles(status.files.push(path))
    })
    return status
  }

  #limitFiles(count: number): void {
    if (count > this.#limits.files) throw tooLarge(`it has more than ${this.#limits.files.toLocaleString('en')} files`)
  }

  /** Lists from the top of the repository around the folder, so that its rules count, unless they ignore the folder whole. */
  async #placeOf(
    folder: string,
    looksUp: boolean,
    signal: AbortSignal,
  ): Promise<{ call: GitCall; repository: Repository; way: string }> {
    const top = (looksUp && (await topOf(folder))) || folder
    const repository = await repositoryAt(top)
    const settings = repository.ignoreFile ? [`core.excludesFile=${repository.ignoreFile}`] : []
    const call = { workTree: top, settings, timeoutMs: this.#limits.listingMs, signal }
    const way = below(top, folder)
    if (!way) return { call, repository, way: '' }
    const isIgnored = await this.#git.run(['check-ignore', '--no-index', '--quiet', `./${way}`], call).then(
      () => true,
      (error) => (error instanceof GitFailed ? false : Promise.reject(error)),
    )
    return isIgnored ? this.#placeOf(folder, false, signal) : { call, repository, way: `${way}/` }
  }

  /** To git, a file that it tracks is not ignored, whatever rule matches it. So an agent's change to one is covered. */
  async #trackedThoughIgnored(
    index: { path: string; stamp: string },
    ignored: BytePath[],
    scope: string[],
    call: GitCall,
  ): Promise<BytePath[]> {
    const key = `${index.stamp}\0${ignored.join('\0')}`
    const known = this.#tracked.get(index.path)
    if (known?.key === key) return known.paths
    const paths = await this.#git
      .fields(['ls-files', '-z', '--cached', '--ignored', '--exclude-standard', ...scope], {
        ...call,
        index: index.path,
      })
      // An index that can't be read without its repository leaves the rules to decide alone.
      .catch((error) => (error instanceof GitFailed ? [] : Promise.reject(error)))
    this.#tracked.set(index.path, { key, paths })
    return paths
  }
}

function* recordsOf(output: string): Generator<string> {
  for (let start = 0, end = output.indexOf('\0'); end !== -1; start = end + 1, end = output.indexOf('\0', start))
    yield output.slice(start, end)
}
