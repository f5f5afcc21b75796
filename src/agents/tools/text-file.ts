import { isUtf8 } from 'node:buffer'
import { randomUUID } from 'node:crypto'
import { access, chmod, constants, mkdir, readFile, rename, rm, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'

const LARGEST_FILE_BYTES = 10 * 1024 * 1024

function unlessMissing(error: NodeJS.ErrnoException): undefined {
  if (error.code !== 'ENOENT') throw error
}

/** Undefined if there is no such file. Throws for what is not text, since writing that back would damage it. */
export async function readText(path: string): Promise<string | undefined> {
  const stats = await stat(path).catch(unlessMissing)
  if (!stats) return undefined
  const name = basename(path)
  if (!stats.isFile()) throw new Error(`${name} is ${stats.isDirectory() ? 'a folder' : 'not an ordinary file'}.`)
  if (stats.size > LARGEST_FILE_BYTES) throw new Error(`${name} is over 10 MiB.`)
  const bytes = await readFile(path)
  if (bytes.includes(0) || !isUtf8(bytes)) throw new Error(`${name} is not UTF-8 text.`)
  return bytes.toString()
}

/** Replaces the file in one move, so that a crash leaves the old text or the new. It keeps the file's mode. */
export async function writeText(path: string, text: string): Promise<void> {
  const before = await stat(path).catch(unlessMissing)
  if (before) await access(path, constants.W_OK)
  await mkdir(dirname(path), { recursive: true })
  const draft = join(dirname(path), `.${randomUUID()}.tmp`)
  try {
    await writeFile(draft, text, { flag: 'wx', flush: true, mode: before?.mode })
    if (before) await chmod(draft, before.mode)
    await rename(draft, path)
  } finally {
    await rm(draft, { force: true })
  }
}
