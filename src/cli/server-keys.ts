import { type Keys, keepKeys, keepSetting } from '../sandbox/keys.ts'
import { isOpenPostgres, keysOfConfig, keysOfPostgres, keysOfSqlite } from '../sandbox/known-keys.ts'
import { type Sandbox, settingOf } from '../sandbox/sandbox.ts'
import type { LoadedConfig } from './config-file.ts'
import type { StoreAddress } from './stores.ts'

const OPEN_STORE =
  'The PostgreSQL store takes connections without a password, so a command could read and change it. ' +
  'Give its user a password, or set "sandbox: true".'

/** From now on, no command that this process starts reaches the server's keys, whichever agent starts it. */
export function keepServerKeys(store: StoreAddress, { file, text, config }: LoadedConfig, more: Partial<Keys>): void {
  const ofStore = store.kind === 'sqlite' ? keysOfSqlite(store.path) : keysOfPostgres(store.url)
  for (const keys of [more, { hidden: file === undefined ? [] : [file] }, keysOfConfig(config, text), ofStore])
    keepKeys(keys)
  const setting = settingOf(config)
  if (setting !== undefined) keepSetting(setting)
}

/** Says so if hiding files does not keep commands out of this store. */
export const openStoreNotice = (store: StoreAddress, sandbox: Sandbox): string | undefined =>
  store.kind === 'postgres' && isOpenPostgres(store.url) && sandbox.confinement() === 'keys_hidden'
    ? OPEN_STORE
    : undefined
