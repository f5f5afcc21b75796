import { randomUUID } from 'node:crypto'
import { renameSync, rmSync, writeFileSync } from 'node:fs'
import { rename, rm, writeFile } from 'node:fs/promises'
import { dirname, join } from 'node:path'

// The file appears whole or not at all, and is on disk when the call is over. The tests show why `write-file-atomic`
// does not do this for us.

/** Only a kill leaves a file with this ending behind. */
export const DRAFT_ENDING = '.tmp'

const draftBeside = (path: string): string => join(dirname(path), `.${randomUUID()}${DRAFT_ENDING}`)

export async function writeWhole(path: string, text: string): Promise<void> {
  const draft = draftBeside(path)
  try {
    await writeFile(draft, text, { flag: 'wx', flush: true })
    await rename(draft, path)
  } finally {
    await rm(draft, { force: true })
  }
}

/** Only its owner can read the file, from the first byte on. */
export function writeWholePrivately(path: string, text: string): void {
  const draft = draftBeside(path)
  try {
    writeFileSync(draft, text, { flag: 'wx', flush: true, mode: 0o600 })
    renameSync(draft, path)
  } finally {
    rmSync(draft, { force: true })
  }
}
