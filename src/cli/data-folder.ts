import { randomBytes } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { causeOf, refuse } from '../core/errors.ts'
import { writeWholePrivately } from '../whole-files.ts'
import { DEFAULT_DATA_DIR } from './commands/options.ts'

/** Where a server keeps its database, its token and its address, and where the other commands look for them. */
export class DataFolder {
  readonly dir: string

  constructor(dir: string = DEFAULT_DATA_DIR) {
    this.dir = resolve(dir)
  }

  get database(): string {
    return join(this.dir, 'turnwise.db')
  }

  get tokenFile(): string {
    return join(this.dir, 'token')
  }

  create(): void {
    this.#attempt(() => {
      const isNew = mkdirSync(this.dir, { recursive: true, mode: 0o700 }) !== undefined
      if (isNew) writeFileSync(join(this.dir, '.gitignore'), '*\n')
    })
  }

  readToken(): string | undefined {
    return this.#read('token')?.trim() || undefined
  }

  /** The operator's token, made on first use. */
  ensureToken(): string {
    return this.readToken() ?? this.replaceToken()
  }

  replaceToken(): string {
    const token = randomBytes(32).toString('base64url')
    this.#write('token', `${token}\n`)
    return token
  }

  /** What the last server to start here said of itself. It may have been killed since. */
  readAddress(): { url: string; pid: number } | undefined {
    try {
      const text = this.#read('server.json')
      return text === undefined ? undefined : JSON.parse(text)
    } catch {
      return undefined
    }
  }

  writeAddress(url: string): void {
    this.#write('server.json', `${JSON.stringify({ url, pid: process.pid })}\n`)
  }

  removeAddress(): void {
    if (this.readAddress()?.pid === process.pid) rmSync(join(this.dir, 'server.json'), { force: true })
  }

  #read(name: string): string | undefined {
    const path = join(this.dir, name)
    return existsSync(path) ? this.#attempt(() => readFileSync(path, 'utf8')) : undefined
  }

  /** A reader never sees half a file. */
  #write(name: string, text: string): void {
    this.#attempt(() => writeWholePrivately(join(this.dir, name), text))
  }

  #attempt<Value>(use: () => Value): Value {
    try {
      return use()
    } catch (error) {
      return refuse(
        'invalid_config',
        `Cannot use the data folder ${this.dir} (${causeOf(error)}). Mend that, or choose another with --data.`,
      )
    }
  }
}
