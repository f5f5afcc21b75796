import { closeSync, existsSync, fsyncSync, openSync, renameSync, rmSync } from 'node:fs'
import { causeOf, refuse, TurnwiseError } from '../../core/errors.ts'
import { RESTORE_MARK } from '../store.ts'
import { checkFormat } from './format.ts'

/**
 * Copies a database as it is at one moment, also while a server writes to it. The copy appears whole or not at all, and
 * is marked, so that a server that starts on it does nothing twice.
 */
export async function backUp(path: string, target: string): Promise<void> {
  if (!existsSync(path))
    refuse('not_found', `There is no database at ${path}. Name its folder with --data, or its file with --store.`)
  if (existsSync(target)) refuse('already_exists', `${target} already exists. Choose another name.`)
  const { default: Sqlite } = await import('better-sqlite3')
  const draft = `${target}.${process.pid}.part`
  try {
    const file = openSync(draft, 'wx', 0o600)
    const db = new Sqlite(path, { readonly: true })
    try {
      checkFormat(db, path)
      db.prepare('VACUUM INTO ?').run(draft)
      const copy = new Sqlite(draft)
      try {
        copy
          .prepare('INSERT OR REPLACE INTO records (space, key, value) VALUES (?, ?, ?)')
          .run(RESTORE_MARK.space, RESTORE_MARK.key, JSON.stringify(RESTORE_MARK.value))
      } finally {
        copy.close()
      }
      fsyncSync(file)
    } finally {
      db.close()
      closeSync(file)
    }
    renameSync(draft, target)
  } catch (error) {
    rmSync(draft, { force: true })
    throw error instanceof TurnwiseError
      ? error
      : new TurnwiseError('store_failed', `The backup failed: ${causeOf(error)}`, { cause: error })
  }
}
