import { setImmediate as nextTurn } from 'node:timers/promises'
import { refuse } from '../../core/errors.ts'
import { keepKeys } from '../../sandbox/keys.ts'
import { keysOfSqlite } from '../../sandbox/known-keys.ts'
import type { Store } from '../store.ts'
import { connect, type SqliteConnection } from './connection.ts'
import { prepareQueries, type Queries } from './queries.ts'

/** A store in one SQLite file, which is made if it is missing. One runtime at a time can hold it. */
export function sqliteStore(path: string): Store {
  let opened: { connection: SqliteConnection; queries: Queries } | undefined
  let releaseKeys: (() => void) | undefined
  const queries = (): Queries => opened?.queries ?? refuse('closed', `The database ${path} is not open.`)

  return {
    searchIndex: {
      behind: async (limit) => queries().search.behind(limit),
      marks: async (sessionIds) => queries().search.marks(sessionIds),
      update: async (updates) => queries().search.update(updates),
      candidates: async (query, needles) => queries().search.candidates(query, needles),
      latest: async (scopes, needles) => queries().search.latest(scopes, needles),
    },
    async open() {
      const connection = await connect(path)
      opened = { connection, queries: prepareQueries(connection.db) }
      if (!connection.db.memory) releaseKeys = keepKeys(keysOfSqlite(path))
    },
    append: async (appends) => queries().append(appends),
    read: async (...range) => queries().read(...range),
    load: async (sessionId) => queries().load(sessionId),
    findMessage: async (sessionId, messageId) => queries().findMessage(sessionId, messageId),
    readContent: async (sessionId, hash) => queries().readContent(sessionId, hash),
    list: async (query) => queries().list(query),
    unfinished: async () => queries().unfinished(),
    async erase(sessionId) {
      while (!queries().search.eraseSome(sessionId)) await nextTurn()
      queries().erase(sessionId)
    },
    records: async (space, key) => queries().records(space, key),
    putRecords: async (changes) => queries().putRecords(changes),
    async close() {
      opened?.connection.close()
      opened = undefined
      releaseKeys?.()
    },
  }
}
