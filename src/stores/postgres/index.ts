import { refuse } from '../../core/errors.ts'
import { keepKeys } from '../../sandbox/keys.ts'
import { keysOfPostgres } from '../../sandbox/known-keys.ts'
import type { Store } from '../store.ts'
import { append, putRecords } from './append.ts'
import { CHANNEL, Database } from './database.ts'
import { Ownership } from './ownership.ts'
import { readsOf } from './reads.ts'
import { searchIndexOf } from './search.ts'

/** A store in PostgreSQL, which any number of processes can share. Its tables, named `turnwise_…`, are made if they are missing. */
export function postgresStore(url: string): Store {
  // Without an address the driver would pick some database of this machine.
  if (typeof url !== 'string' || url.trim() === '')
    refuse('invalid_config', "postgresStore needs an address, such as 'postgres://localhost/turnwise'.")
  let opened: Database | undefined
  let releaseKeys: (() => void) | undefined
  const db = (): Database => opened ?? refuse('closed', 'The database is not open.')
  const ownership = new Ownership(db)

  return {
    cluster: ownership,
    searchIndex: searchIndexOf(db),
    async open() {
      opened = await Database.open(url)
      releaseKeys = keepKeys(keysOfPostgres(url))
    },
    append: async (appends) => append(db(), ownership.epoch, appends),
    putRecords: async (changes) => putRecords(db(), changes),
    ...readsOf(db),
    async erase(sessionId) {
      await db().query('SELECT turnwise_erase($1), pg_notify($2, $3)', [
        sessionId,
        CHANNEL,
        ...db().notifications({ erased: sessionId }),
      ])
    },
    async close() {
      // If the database is out of reach, the lease lapses by itself.
      if (opened) await ownership.leave().catch(() => {})
      await opened?.close()
      opened = undefined
      releaseKeys?.()
    },
  }
}
