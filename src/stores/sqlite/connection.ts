import { closeSync, mkdirSync, openSync, realpathSync } from 'node:fs'
import { dirname } from 'node:path'
import type { Database } from 'better-sqlite3'
import { causeOf, systemCodeOf, TurnwiseError } from '../../core/errors.ts'
import { unsupportedNode } from '../../node-version.ts'
import { checkFormat, migrate } from './format.ts'

export interface SqliteConnection {
  db: Database
  close(): void
}

type Connect = (path: string, timeoutMs: number) => Database

const IN_MEMORY = ':memory:'
const BUSY_TIMEOUT_MS = 5000
const PAGES_PER_CHECKPOINT = 4000

export async function connect(path: string): Promise<SqliteConnection> {
  // The driver crashes the process on an older Node, so it is loaded only after this check.
  const problem = unsupportedNode()
  if (problem) throw new TurnwiseError('store_failed', problem)
  const { default: Sqlite } = await import('better-sqlite3')
  const open: Connect = (file, timeout) => new Sqlite(file, { timeout })

  const opened: Database[] = []
  const close = (): void => {
    for (const each of opened.splice(0).reverse()) each.close()
  }
  try {
    if (path !== IN_MEMORY) opened.push(lock(createPrivately(path), open))
    const db = open(path, BUSY_TIMEOUT_MS)
    opened.push(db)
    checkFormat(db, path)
    db.pragma('journal_mode = WAL')
    db.pragma('synchronous = FULL')
    // On macOS a plain sync leaves the data in the disk's own cache, which a power cut empties.
    db.pragma('fullfsync = ON')
    db.pragma('checkpoint_fullfsync = ON')
    // Busy sessions change the same few pages in every commit, and a checkpoint copies each of them only once.
    db.pragma(`wal_autocheckpoint = ${PAGES_PER_CHECKPOINT}`)
    // Otherwise an erased session would stay readable in the file's free pages.
    db.pragma('secure_delete = ON')
    migrate(db)
    // Only now, so that what a migration sets aside need not fit in memory.
    db.pragma('temp_store = MEMORY')
    return { db, close }
  } catch (error) {
    close()
    if (error instanceof TurnwiseError) throw error
    throw new TurnwiseError('store_failed', `Cannot open the database ${path}: ${causeOf(error)}`, { cause: error })
  }
}

/** Conversations are private, so a new file is readable by its owner alone. Gives the file's real path. */
function createPrivately(path: string): string {
  mkdirSync(dirname(path), { recursive: true })
  try {
    closeSync(openSync(path, 'wx', 0o600))
  } catch (error) {
    if (systemCodeOf(error) !== 'EEXIST') throw error
  }
  return realpathSync(path)
}

/**
 * Only one runtime may act on a file. The lock is the operating system's, so it goes with a killed process, and it is
 * on a file of its own, so that a backup can still read the database.
 */
function lock(path: string, open: Connect): Database {
  const holder = open(`${path}.lock`, 0)
  try {
    holder.pragma('journal_mode = MEMORY')
    holder.exec('BEGIN EXCLUSIVE')
    return holder
  } catch (error) {
    holder.close()
    if (systemCodeOf(error) !== 'SQLITE_BUSY') throw error
    throw new TurnwiseError(
      'store_failed',
      `${path} is in use by another Turnwise. Stop that one, or give this one other data.`,
    )
  }
}
