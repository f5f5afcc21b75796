import { existsSync, realpathSync } from 'node:fs'
import { constants, mkdir, open, readlink } from 'node:fs/promises'
import { basename, dirname, join } from 'node:path'
import { systemCodeOf } from '../../core/errors.ts'

// The file tools run in the server, past the sandbox. A command may put a link in place of a folder after a path was
// checked, so they work in the folder that they have opened, and not in whatever has its name by then.

/** Through these, Linux lets a path start at an open folder. Elsewhere the path can only be checked once more. */
const DESCRIPTORS = '/proc/self/fd'
const CAN_HOLD = process.platform === 'linux' && existsSync(DESCRIPTORS)

export const movedError = (path: string): Error =>
  new Error(`${basename(path)} was moved or replaced by a link just now, so it was left alone.`)

/** `dir` has no links in it. `work` gets a path that leads to that folder, whatever is renamed meanwhile. */
export async function inFolder<Value>(dir: string, work: (held: string) => Promise<Value>): Promise<Value> {
  if (!CAN_HOLD) {
    if (realpathSync.native(dir) !== dir) throw movedError(dir)
    return work(dir)
  }
  const handle = await open(dir, constants.O_RDONLY | constants.O_DIRECTORY)
  const held = `${DESCRIPTORS}/${handle.fd}`
  try {
    if ((await readlink(held)) !== dir) throw movedError(dir)
    return await work(held)
  } catch (error) {
    if (error instanceof Error) error.message = error.message.replaceAll(held, () => dir)
    throw error
  } finally {
    await handle.close()
  }
}

/** Makes a folder, and those above it. */
export async function makeFolder(dir: string): Promise<void> {
  if (existsSync(dir)) return
  await makeFolder(dirname(dir))
  await inFolder(dirname(dir), (held) => mkdir(join(held, basename(dir)))).catch((error: unknown) => {
    if (systemCodeOf(error) !== 'EEXIST') throw error
  })
}
