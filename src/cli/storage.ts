import { existsSync } from 'node:fs'
import { refuse } from '../core/errors.ts'
import { copyStore } from '../stores/copy.ts'
import { DataFolder } from './data-folder.ts'
import { isMarkedRestored, markRestored } from './restoring.ts'
import { storeAddress, storeAt } from './stores.ts'

const STARTS_PAUSED =
  'A server that starts on it pauses every session that had something open, until "turnwise resume --restored".'

export async function backUpStore(file: string, flags: { data: string; store?: string }): Promise<void> {
  const address = storeAddress(flags.store, new DataFolder(flags.data))
  if (address.kind !== 'sqlite')
    refuse(
      'invalid_input',
      'Back up a PostgreSQL store with pg_dump, which also works while servers are running. After restoring it, run "turnwise restored".',
    )
  const { backUp } = await import('../stores/sqlite/backup.ts')
  await backUp(address.path, file)
  console.log(`Copied ${address.path} to ${file}.\n${STARTS_PAUSED}`)
}

export async function markStoreRestored(flags: { data: string; store?: string }): Promise<void> {
  const address = storeAddress(flags.store, new DataFolder(flags.data))
  await markRestored(address)
  // The address may hold a password.
  console.log(`Marked ${address.kind === 'sqlite' ? address.path : 'the database'} as restored.\n${STARTS_PAUSED}`)
}

export async function migrateStore(url: string, flags: { data: string; from?: string }): Promise<void> {
  const data = new DataFolder(flags.data)
  const path = flags.from ?? data.database
  const target = storeAddress(url, data)
  if (target.kind !== 'postgres') refuse('invalid_input', 'Give the postgres:// address to move the sessions to.')
  if (!existsSync(path))
    refuse('not_found', `There is no database at ${path}. Name its folder with --data, or its file with --from.`)
  const [from, to] = [await storeAt({ kind: 'sqlite', path }), await storeAt(target)]
  try {
    await from.open()
    await to.open()
    const isBackup = await isMarkedRestored(from)
    // Before any session, so that no server can find one without the mark.
    if (isBackup) await markRestored(target)
    const { sessions, events } = await copyStore(from, to, (sofar) => {
      if (process.stderr.isTTY) process.stderr.write(`${sofar.sessions} sessions…\r`)
    })
    console.log(`Moved ${sessions} sessions and ${events} events. Start the servers with --store and that address.`)
    if (isBackup) console.log(`It came from a backup. ${STARTS_PAUSED}`)
  } finally {
    await Promise.all([from.close(), to.close()])
  }
}
