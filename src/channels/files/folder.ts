import { constants } from 'node:fs'
import { access, lstat, mkdir, readdir, readFile, rename, rm, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { causeOf, refuse } from '../../core/errors.ts'
import { decode, decodeText, plainText } from '../../text-encoding.ts'
import { writeWhole } from '../../whole-files.ts'
import { ChannelError } from '../channel-error.ts'
import { standingFiles } from './pending-file.ts'

export const ARCHIVE = 'archive'
const LARGEST_RESPONSE_BYTES = 1024 * 1024

export const codeOf = (error: unknown): unknown => (error instanceof Error && 'code' in error ? error.code : undefined)

function ifMissing<Value>(fallback: Value): (error: unknown) => Value {
  return (error) => {
    if (codeOf(error) !== 'ENOENT' && codeOf(error) !== 'ENOTDIR') throw error
    return fallback
  }
}

/** The questions folder. Names are relative to it. */
export class Folder {
  readonly path: string
  readonly #from: string

  constructor(path: string, from: string) {
    this.path = path
    this.#from = from
  }

  /** Makes the folder and its standing files if they are missing. Those that somebody has changed are left alone. */
  async prepare(): Promise<void> {
    try {
      await mkdir(this.path, { recursive: true })
      await access(this.path, constants.W_OK)
      for (const [name, text] of Object.entries(standingFiles(this.#from))) {
        if (!(await this.has(name))) await writeFile(join(this.path, name), text)
      }
    } catch (cause) {
      throw new ChannelError(`Make the folder ${this.path} writable (${causeOf(cause)}).`, { cause })
    }
  }

  names(subfolder = ''): Promise<string[]> {
    return readdir(join(this.path, subfolder)).catch(ifMissing([]))
  }

  async has(name: string): Promise<boolean> {
    return (await this.version(name)) !== undefined
  }

  /** Changes whenever the file does; undefined if there is none. */
  version(name: string): Promise<string | undefined> {
    return lstat(join(this.path, name)).then(
      ({ ino, size, mtimeMs, ctimeMs }) => `${ino} ${size} ${mtimeMs} ${ctimeMs}`,
      ifMissing(undefined),
    )
  }

  /** A file that a person saved. If it cannot be one, that is refused with the reason. */
  async readText(name: string, mostLines?: number): Promise<string> {
    return decodeText(await this.#read(name), mostLines)
  }

  /** As much of a file as can be read: enough to tell whose it is, but never to be taken as an answer. */
  skim(name: string): Promise<string> {
    return this.#read(name).then(
      (bytes) => plainText(decode(bytes).text),
      () => '',
    )
  }

  async #read(name: string): Promise<Buffer> {
    const path = join(this.path, name)
    const stats = await lstat(path)
    if (!stats.isFile()) refuse('invalid_input', 'It is a link or a folder. Save the answer as an ordinary file.')
    if (stats.size > LARGEST_RESPONSE_BYTES)
      refuse('too_large', `A response can be 1 MiB at most, and this one is ${stats.size} bytes. Shorten it.`)
    return readFile(path)
  }

  write(name: string, text: string): Promise<void> {
    return writeWhole(join(this.path, name), text)
  }

  async archive(name: string, archivedName = name): Promise<void> {
    if (!(await this.has(name))) return
    await mkdir(join(this.path, ARCHIVE), { recursive: true })
    await rename(join(this.path, name), join(this.path, ARCHIVE, archivedName)).catch(ifMissing(undefined))
  }

  remove(name: string): Promise<void> {
    return rm(join(this.path, name), { force: true }).catch(ifMissing(undefined))
  }
}
