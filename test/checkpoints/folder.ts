import { execFileSync } from 'node:child_process'
import * as fs from 'node:fs'
import { tmpdir } from 'node:os'
import { dirname, join } from 'node:path'
import { inflateSync } from 'node:zlib'
import { onTestFinished } from 'vitest'
import { type CheckpointOptions, type Checkpoints, openCheckpoints } from '../../src/checkpoints/index.ts'

/** A working folder, with room beside it for the checkpoints and for what lies outside. */
export class TestFolder {
  readonly base = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), 'turnwise-checkpoints-')))
  readonly workdir = join(this.base, 'work')
  readonly dir = join(this.base, 'checkpoints')

  constructor(files: Record<string, string | Buffer> = {}) {
    fs.mkdirSync(this.workdir)
    this.write(files)
    onTestFinished(() => fs.rmSync(this.base, { recursive: true, force: true, maxRetries: 5 }))
  }

  open(options: Partial<CheckpointOptions> = {}): Checkpoints {
    const checkpoints = openCheckpoints({ workdir: this.workdir, dir: this.dir, ...options })
    onTestFinished(() => checkpoints.close())
    return checkpoints
  }

  path = (path: string): string => join(this.workdir, path)
  read = (path: string): string => fs.readFileSync(this.path(path), 'utf8')
  has = (path: string): boolean => fs.existsSync(this.path(path))

  write(files: Record<string, string | Buffer>): void {
    for (const [path, content] of Object.entries(files)) {
      fs.mkdirSync(dirname(this.path(path)), { recursive: true })
      fs.writeFileSync(this.path(path), content)
    }
  }

  remove(...paths: string[]): void {
    for (const path of paths) fs.rmSync(this.path(path), { recursive: true })
  }

  git(cwd: string, ...args: string[]): string {
    const settings = ['user.name=Test', 'user.email=test@example.com', 'protocol.file.allow=always']
    return execFileSync('git', [...settings.flatMap((setting) => ['-c', setting]), ...args], {
      cwd: this.path(cwd),
      env: { PATH: process.env.PATH },
      encoding: 'utf8',
      stdio: 'pipe',
    })
  }

  commit(cwd: string): void {
    this.git(cwd, 'init')
    this.git(cwd, 'add', '--all')
    this.git(cwd, 'commit', '--message', 'Start')
  }

  /** Every file and link below a folder, with its mode and bytes. */
  state(folder = '.', withTimes = false): Record<string, string> {
    const found: Record<string, string> = {}
    const visit = (path: string): void => {
      const place = Buffer.from(`${this.path(folder)}${path}`, 'latin1')
      const stats = fs.lstatSync(place)
      if (stats.isDirectory()) {
        for (const name of fs.readdirSync(place, 'latin1')) visit(`${path}/${name}`)
        return
      }
      const content = stats.isFile() ? fs.readFileSync(place, 'latin1') : fs.readlinkSync(place, 'latin1')
      found[path] = `${stats.mode.toString(8)} ${withTimes ? stats.ctimeMs : ''} ${content}`
    }
    visit('')
    return found
  }

  /** Whether any file in the checkpoints' place holds this text, compressed or not. */
  stores(text: string, dir = this.dir): boolean {
    return fs.readdirSync(dir, { recursive: true, withFileTypes: true }).some((entry) => {
      if (!entry.isFile()) return false
      const bytes = fs.readFileSync(join(entry.parentPath, entry.name))
      return (/objects\/[0-9a-f]{2}$/.test(entry.parentPath) ? inflateSync(bytes) : bytes).includes(text)
    })
  }
}

export async function goBack(checkpoints: Checkpoints, id: string): ReturnType<Checkpoints['restore']> {
  const { token } = await checkpoints.previewRestore(id, { diffs: false })
  return checkpoints.restore(id, { expected: token, owner: 's' })
}

export const summary = ({ files }: { files: { path: string; status: string }[] }): string[] =>
  files.map(({ path, status }) => `${status} ${path}`)
