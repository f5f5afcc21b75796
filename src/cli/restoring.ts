import { existsSync } from 'node:fs'
import { setTimeout as sleep } from 'node:timers/promises'
import type { Client } from 'pg'
import { causeOf, refuse, TurnwiseError } from '../core/errors.ts'
import { RESTORE_MARK, type Store } from '../stores/store.ts'
import { clientFor } from './doctor/postgres.ts'
import { type StoreAddress, storeAt } from './stores.ts'

/** Longer than a lease lasts, so that every server that lives has renewed its own by then. */
const WATCH_MS = 7000
const LOOK_EVERY_MS = 250

/** Marks a store as a backup. A server reads the mark only as it starts, so none may be running. */
export async function markRestored(address: StoreAddress): Promise<void> {
  if (address.kind === 'postgres') await requireNoServer(address.url)
  else if (!existsSync(address.path))
    refuse(
      'not_found',
      `There is no database at ${address.path}. Name its folder with --data, or its file with --store.`,
    )
  const store = await storeAt(address)
  try {
    // SQLite's lock refuses here if a server has the file.
    await store.open()
    await store.putRecords([RESTORE_MARK])
  } finally {
    await store.close()
  }
}

export const isMarkedRestored = async (store: Store): Promise<boolean> =>
  (await store.records(RESTORE_MARK.space, RESTORE_MARK.key)).length > 0

async function requireNoServer(url: string): Promise<void> {
  const client = await clientFor(url)
  try {
    await client.on('error', () => {}).connect()
    const { rows } = await client.query("SELECT 1 WHERE to_regclass('turnwise_leases') IS NOT NULL")
    if (rows.length === 0)
      refuse('not_found', 'That database has no tables of Turnwise. Check the address, and restore into it first.')
    if ((await hasListener(client)) || (await hasRenewedLease(client)))
      refuse(
        'wrong_state',
        'A Turnwise server is running on that database, and may be acting on it. Stop every server, and run this again.',
      )
  } catch (error) {
    if (error instanceof TurnwiseError) throw error
    refuse('store_failed', `Cannot read the database: ${causeOf(error)}. Check the address, and that it runs.`)
  } finally {
    await client.end()
  }
}

/**
 * Finds a server that is frozen, or whose lease the restore has removed. Where several schemas each hold a store, a
 * connection doesn't say which is its own, and the leases alone must tell.
 */
async function hasListener(client: Client): Promise<boolean> {
  const { rows } = await client.query(
    `SELECT 1 FROM pg_stat_activity
    WHERE datname = current_database() AND application_name = 'turnwise' AND query LIKE 'LISTEN%'
      AND (SELECT count(*) FROM pg_tables WHERE tablename = 'turnwise_leases') = 1`,
  )
  return rows.length > 0
}

/** A backup holds the leases of its time, so only one that is renewed shows a server. */
async function hasRenewedLease(client: Client): Promise<boolean> {
  const read = async (): Promise<string[]> => {
    const sql = "SELECT epoch || ' ' || expires_at AS lease FROM turnwise_leases WHERE expires_at > now()"
    return (await client.query<{ lease: string }>(sql)).rows.map(({ lease }) => lease)
  }
  const first = await read()
  let leases = first
  for (let waitedMs = 0; leases.length > 0 && waitedMs < WATCH_MS; waitedMs += LOOK_EVERY_MS) {
    await sleep(LOOK_EVERY_MS)
    leases = await read()
    if (leases.some((lease) => !first.includes(lease))) return true
  }
  return false
}
