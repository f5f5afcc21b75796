import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { readFileSync, renameSync, statSync } from 'node:fs'
import { access, chmod, constants, mkdir, readFile, rm, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'

const LARGEST_FILE_BYTES = 10 * 1024 * 1024
const BYTE_ORDER_MARK = '\ufeff'

/** The encodings that a byte order mark announces. */
const MARKED = {
  'utf-8': (text: string) => Buffer.from(text),
  'utf-16le': (text: string) => Buffer.from(text, 'utf16le'),
  'utf-16be': (text: string) => Buffer.from(text, 'utf16le').swap16(),
}

export interface TextFile {
  bytes: Buffer
  /** Without a byte order mark. */
  text: string
  /** Unset if the file has no such mark, and so is UTF-8. */
  marked?: keyof typeof MARKED
}

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error
}

/** Undefined if there is no such file. Throws for what is not text, since writing that back would damage it. */
export async function readText(path: string): Promise<TextFile | undefined> {
  const stats = await stat(path).catch(unlessMissing)
  if (!stats) return undefined
  const name = basename(path)
  if (!stats.isFile()) throw new Error(`${name} is ${stats.isDirectory() ? 'a folder' : 'not an ordinary file'}.`)
  if (stats.size > LARGEST_FILE_BYTES) throw new Error(`${name} is over 10 MiB.`)
  const bytes = await readFile(path)
  const marked = (Object.keys(MARKED) as (keyof typeof MARKED)[]).find((encoding) => {
    const mark = MARKED[encoding](BYTE_ORDER_MARK)
    return mark.equals(bytes.subarray(0, mark.length))
  })
  const text = new TextDecoder(marked).decode(bytes)
  const isWhole = marked ? encode(text, marked).equals(bytes) : isUtf8(bytes)
  if (!isWhole || text.includes('\0')) throw new Error(`${name} is not UTF-8 text, nor UTF-16 with a byte order mark.`)
  return { bytes, text, marked }
}

export const withoutMark = (text: string): string => (text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text)

export const encode = (text: string, marked: TextFile['marked']): Buffer =>
  marked ? MARKED[marked](BYTE_ORDER_MARK + text) : Buffer.from(text)

/**
 * Replaces the file in one move, so that a crash leaves the old bytes or the new. It keeps the file's mode, and throws
 * if the file no longer holds what is `expected`.
 */
export async function replaceFile(path: string, bytes: Buffer, expected: Buffer | undefined): Promise<void> {
  const before = await stat(path).catch(unlessMissing)
  if (before) await access(path, constants.W_OK)
  await mkdir(dirname(path), { recursive: true })
  const draft = join(dirname(path), `.${randomUUID()}.tmp`)
  try {
    await writeFile(draft, bytes, { flag: 'wx', flush: true, mode: before?.mode })
    if (before) await chmod(draft, before.mode)
    // Nothing is awaited from here on, so that no other session's write comes between the look and the move.
    if (!holds(path, expected)) throw new Error(`${basename(path)} changed just now, so it was left alone.`)
    renameSync(draft, path)
  } finally {
    await rm(draft, { force: true })
  }
}

function holds(path: string, expected: Buffer | undefined): boolean {
  const stats = statSync(path, { throwIfNoEntry: false })
  if (!stats || !expected) return !stats && !expected
  return stats.isFile() && stats.size === expected.length && readFileSync(path).equals(expected)
}
