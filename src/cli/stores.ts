import { refuse } from '../core/errors.ts'
import type { Store } from '../stores/store.ts'
import type { DataFolder } from './data-folder.ts'

export type StoreAddress = { kind: 'sqlite'; path: string } | { kind: 'postgres'; url: string }

/** What `--store` or `TURNWISE_STORE` names; by default, the SQLite file in the data folder. */
export function storeAddress(store: string | undefined, data: DataFolder): StoreAddress {
  const named = store ?? (process.env.TURNWISE_STORE || data.database)
  if (/^postgres(?:ql)?:\/\//.test(named)) return { kind: 'postgres', url: named }
  const path = named.replace(/^sqlite:(?:\/\/)?/, '')
  // To SQLite no name means a temporary file, which would lose every session at the next start.
  if (path.trim() === '')
    refuse('invalid_config', 'The store is empty. Give a postgres:// address, or the path of a SQLite file.')
  const scheme = /^(\w{2,}):\/\//.exec(path)?.[1]
  if (scheme)
    refuse(
      'invalid_config',
      `There is no store for ${scheme}://. Give a postgres:// address, or the path of a SQLite file.`,
    )
  return { kind: 'sqlite', path }
}

export async function storeAt(address: StoreAddress): Promise<Store> {
  if (address.kind === 'postgres') return (await import('../stores/postgres/index.ts')).postgresStore(address.url)
  return (await import('../stores/sqlite/index.ts')).sqliteStore(address.path)
}
