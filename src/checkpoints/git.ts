import { spawn } from 'node:child_process'
import { access, constants, mkdir, realpath, writeFile } from 'node:fs/promises'
import { devNull } from 'node:os'
import { delimiter, isAbsolute, join } from 'node:path'
import { CheckpointsUnavailable, tooLarge } from './errors.ts'
import { MIB } from './limits.ts'
import { below } from './paths.ts'

const SETTINGS = [
  'core.bare=true',
  `core.hooksPath=${devNull}`,
  'core.fsmonitor=',
  // These would refuse names that are fine on this file system. We never let git write the folder.
  'core.protectNTFS=false',
  'core.protectHFS=false',
  'core.looseCompression=1',
  // Objects stay loose, so that each can be deleted alone.
  'core.bigFileThreshold=1024g',
  'core.fsync=loose-object,index',
  'core.fsyncMethod=batch',
]

/** Outranks every .gitattributes in the folder, so that bytes are stored as they are. */
const ATTRIBUTES = '* -text -filter -ident !eol !working-tree-encoding !diff\n'

const TIMEOUT_MS = 180_000
const OUTPUT_BYTES = 256 * MIB

export interface GitCall {
  /** Without one, git sees only the stored objects. */
  workTree?: string
  index?: string
  settings?: string[]
  /** With one character for each byte. */
  input?: string
  timeoutMs?: number
  signal?: AbortSignal | undefined
}

export class GitFailed extends Error {}

/** Runs git on a repository of our own, with none of the user's config, hooks or environment. */
export class Git {
  readonly dir: string
  readonly #workdir: string
  #program: string | undefined

  constructor(dir: string, workdir: string) {
    this.dir = dir
    this.#workdir = workdir
  }

  /** Lays out the repository by hand: `git init` takes locks and copies templates. */
  async create(): Promise<void> {
    for (const folder of ['objects', 'refs', 'info']) await mkdir(join(this.dir, folder), { recursive: true })
    await writeFile(join(this.dir, 'HEAD'), 'ref: refs/heads/unused\n')
    await writeFile(join(this.dir, 'info', 'attributes'), ATTRIBUTES)
  }

  /** The output, with one character for each byte. */
  async text(args: string[], call: GitCall = {}): Promise<string> {
    return (await this.run(args, call)).output.toString('latin1')
  }

  /** The fields of an output that ends each with a NUL. */
  async fields(args: string[], call: GitCall = {}): Promise<string[]> {
    return (await this.text(args, call)).split('\0').slice(0, -1)
  }

  /** Settles only once git has ended, so that the next call never meets a lock that is still in use. */
  async run(args: string[], call: GitCall = {}): Promise<{ output: Buffer; warnings: string }> {
    const { workTree, signal, timeoutMs = TIMEOUT_MS } = call
    this.#program ??= await findGit(this.#workdir)
    signal?.throwIfAborted()
    const settings = [...SETTINGS, ...(call.settings ?? [])].flatMap((setting) => ['-c', setting])
    const child = spawn(this.#program, [...settings, ...args], {
      cwd: workTree ?? this.dir,
      windowsHide: true,
      env: {
        LC_ALL: 'C',
        GIT_DIR: this.dir,
        GIT_INDEX_FILE: call.index ?? join(this.dir, 'no-index'),
        GIT_CONFIG_NOSYSTEM: '1',
        GIT_ATTR_NOSYSTEM: '1',
        GIT_OPTIONAL_LOCKS: '0',
        ...(workTree && { GIT_WORK_TREE: workTree }),
      },
    })
    let failure: unknown
    const end = (cause: unknown): void => {
      failure ??= cause
      child.kill('SIGKILL')
    }
    const abort = (): void => end(signal?.reason)
    signal?.addEventListener('abort', abort)
    const timer = setTimeout(() => end(tooLarge(`reading it takes more than ${timeoutMs / 1000} s`)), timeoutMs)
    const output: Buffer[] = []
    const warnings: Buffer[] = []
    let bytes = 0
    const into = (chunks: Buffer[]) => (chunk: Buffer) => {
      bytes += chunk.length
      if (bytes > OUTPUT_BYTES) end(tooLarge(`git reports more than ${OUTPUT_BYTES / MIB} MiB about it`))
      else chunks.push(chunk)
    }
    child.on('error', (error) => {
      this.#program = undefined
      failure ??= error
    })
    child.stdout?.on('data', into(output))
    child.stderr?.on('data', into(warnings))
    // If git ends before it has read everything, its exit code says why.
    child.stdin?.on('error', () => {}).end(call.input ?? '', 'latin1')
    const code = await new Promise((resolve) => child.once('close', resolve))
    clearTimeout(timer)
    signal?.removeEventListener('abort', abort)
    if (failure !== undefined) throw failure
    const said = Buffer.concat(warnings)
    if (code !== 0) throw new GitFailed(`git ${args[0]} failed: ${said.toString().trim().slice(-500) || code}`)
    return { output: Buffer.concat(output), warnings: said.toString('latin1') }
  }
}

/** Skips what lies in the working folder: under `npm start`, its node_modules/.bin is first on the PATH. */
async function findGit(workdir: string): Promise<string> {
  const root = await realpath(workdir).catch(() => workdir)
  for (const folder of (process.env.PATH ?? '').split(delimiter).filter(isAbsolute)) {
    try {
      const program = await realpath(join(folder, process.platform === 'win32' ? 'git.exe' : 'git'))
      await access(program, constants.X_OK)
      const places = [folder, await realpath(folder), program]
      if (places.every((place) => below(root, place) === undefined)) return program
    } catch {
      // This folder has none.
    }
  }
  throw new CheckpointsUnavailable(
    'no_git',
    'Checkpoints of the working folder need git, and there is none on the PATH outside that folder. Install git.',
  )
}
