import { randomUUID } from 'node:crypto'
import { lstatSync, readFileSync, renameSync } from 'node:fs'
import { access, constants, lstat, open, rm } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js'
import { systemCodeOf } from '../../core/errors.ts'
import { decode } from '../../text-encoding.ts'
import { inFolder, makeFolder, movedError } from './held-folder.ts'

const LARGEST_FILE_BYTES = 10 * 1024 * 1024
/** What has taken a file's place may be a link, or a pipe that nobody writes to. */
const READING = constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK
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

function unlessMissing(error: unknown): undefined {
  if (systemCodeOf(error) !== 'ENOENT') throw error
}

/** Undefined if there is no such file. Throws for what is not text, since writing that back would damage it. */
export async function readText(path: string): Promise<TextFile | undefined> {
  const name = basename(path)
  const bytes = await inFolder(dirname(path), (held) => readBytes(join(held, name))).catch(unlessMissing)
  if (!bytes) return undefined
  const marked = getBOMEncoding(bytes) ?? undefined
  const { text } = decode(bytes)
  const isWhole = encode(text, marked).equals(bytes)
  if (!isWhole || text.includes('\0')) throw new Error(`${name} is not UTF-8 text, nor UTF-16 with a byte order mark.`)
  return { bytes, text, marked }
}

async function readBytes(path: string): Promise<Buffer> {
  const name = basename(path)
  const stats = await lstat(path)
  if (stats.isSymbolicLink()) throw movedError(path)
  if (!stats.isFile()) throw new Error(`${name} is ${stats.isDirectory() ? 'a folder' : 'not an ordinary file'}.`)
  if (stats.size > LARGEST_FILE_BYTES) throw new Error(`${name} is over 10 MiB.`)
  const file = await open(path, READING)
  return file.readFile().finally(() => file.close())
}

export const withoutMark = (text: string): string => (text.startsWith(BYTE_ORDER_MARK) ? text.slice(1) : text)

export const encode = (text: string, marked: TextFile['marked']): Buffer =>
  marked ? MARKED[marked](BYTE_ORDER_MARK + text) : Buffer.from(text)

/**
 * Replaces the file in one move, so that a crash leaves the old bytes or the new. It keeps the file's mode, and throws
 * if the file no longer holds what is `expected`. `write-file-atomic` has no such check, and writes through a link.
 */
export async function replaceFile(path: string, bytes: Buffer, expected: Buffer | undefined): Promise<void> {
  await makeFolder(dirname(path))
  await inFolder(dirname(path), (held) => replaceIn(join(held, basename(path)), bytes, expected))
}

async function replaceIn(path: string, bytes: Buffer, expected: Buffer | undefined): Promise<void> {
  const before = await lstat(path).catch(unlessMissing)
  if (before?.isSymbolicLink()) throw movedError(path)
  if (before) await access(path, constants.W_OK)
  const draft = join(dirname(path), `.${randomUUID()}.tmp`)
  try {
    const file = await open(draft, 'wx', before?.mode)
    try {
      await file.writeFile(bytes)
      if (before) await file.chmod(before.mode)
      await file.sync()
    } finally {
      await file.close()
    }
    // Nothing is awaited from here on, so that no other session's write comes between the look and the move.
    if (!holds(path, expected)) throw new Error(`${basename(path)} changed just now, so it was left alone.`)
    renameSync(draft, path)
  } finally {
    await rm(draft, { force: true })
  }
}

function holds(path: string, expected: Buffer | undefined): boolean {
  const stats = lstatSync(path, { throwIfNoEntry: false })
  if (!stats || !expected) return !stats && !expected
  return stats.isFile() && stats.size === expected.length && readFileSync(path).equals(expected)
}
