import { accessSync, constants, existsSync, statfsSync, statSync } from 'node:fs'
import { dirname, resolve } from 'node:path'
import type { Database } from 'better-sqlite3'
import { causeOf, TurnwiseError } from '../../core/errors.ts'
import { checkFormat, FORMAT_VERSION } from '../../stores/sqlite/format.ts'
import type { StoreAddress } from '../stores.ts'
import { type DiagnosisResult, failed, ok, warning } from './finding.ts'
import { checkPostgres, hasPostgresRecord } from './postgres.ts'

const MIB = 1024 * 1024
const LITTLE_SPACE_MIB = 100

export function checkStore(address: StoreAddress): Promise<DiagnosisResult> {
  return address.kind === 'postgres' ? checkPostgres(address.url) : checkSqlite(resolve(address.path))
}

/** It looks without opening the store as a server does, which would migrate it. */
export async function hasRecord(address: StoreAddress, space: string, key: string): Promise<boolean> {
  if (address.kind === 'postgres') return hasPostgresRecord(address.url, space, key)
  const select = 'SELECT 1 FROM records WHERE space = ? AND key = ?'
  return readSqlite(resolve(address.path), (db) => db.prepare(select).get(space, key) !== undefined)
}

/** Whether a folder can be written to, or made. */
export function checkFolder(dir: string): DiagnosisResult {
  let nearest = dir
  while (!existsSync(nearest)) nearest = dirname(nearest)
  if (!statSync(nearest).isDirectory())
    return failed(`${nearest} is a file, not a folder. Move it, or choose another path.`)
  if (!isWritable(nearest))
    return failed(`This user cannot write to ${nearest}. Change its owner, or choose another path.`)
  const { bavail, bsize } = statfsSync(nearest)
  const freeMib = Math.floor((bavail * bsize) / MIB)
  if (freeMib < LITTLE_SPACE_MIB) return warning(`The disk of ${dir} has ${freeMib} MiB left. Free some space.`)
  return ok(nearest === dir ? dir : `${dir} will be made at the first start.`)
}

function isWritable(path: string): boolean {
  try {
    accessSync(path, constants.W_OK)
    return true
  } catch {
    return false
  }
}

async function checkSqlite(path: string): Promise<DiagnosisResult> {
  const folder = checkFolder(dirname(path))
  if (folder.state === 'failed') return folder
  // A driver that cannot load is a fault even before there is a file.
  await import('better-sqlite3')
  if (!existsSync(path)) return ok(`SQLite: ${path} will be made at the first start.`)
  if (!isWritable(path)) return failed(`This user cannot write to ${path}. Change its owner.`)
  try {
    return await readSqlite(path, (db) => inspect(db, path))
  } catch (error) {
    if (error instanceof TurnwiseError) throw error
    return failed(`${path} cannot be read (${causeOf(error)}). Restore a backup, or name another file with --store.`)
  }
}

function inspect(db: Database, path: string): DiagnosisResult {
  checkFormat(db, path)
  const damage = db.pragma('quick_check(1)', { simple: true })
  if (damage !== 'ok') return failed(`${path} is damaged (${damage}). Restore a backup.`)
  const isOlder = Number(db.pragma('user_version', { simple: true })) < FORMAT_VERSION
  return ok(`SQLite: ${path} is sound${isOlder ? ', and will be migrated at the next start' : ''}.`)
}

async function readSqlite<Value>(path: string, read: (db: Database) => Value): Promise<Value> {
  const { default: Sqlite } = await import('better-sqlite3')
  // A read-only connection would leave new journal files behind, and a writable one would empty a journal that is there.
  const db = new Sqlite(path, { fileMustExist: true, readonly: existsSync(`${path}-wal`) })
  try {
    db.pragma('query_only = ON')
    return read(db)
  } finally {
    db.close()
  }
}
