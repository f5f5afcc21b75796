import { inject } from 'vitest'
import { createDatabase } from './postgres.ts'

declare module 'vitest' {
  interface ProvidedContext {
    /** The PostgreSQL that all files share, unless its programs are missing. */
    postgresUrl?: string
  }
}

/** The address of an empty database. A test that crashes PostgreSQL starts its own, with `startPostgres`. */
export function newDatabase(): Promise<string> {
  const url = inject('postgresUrl')
  if (!url) throw new Error('No PostgreSQL is running. Only the "system" project of vitest.config.ts starts one.')
  return createDatabase(url)
}
