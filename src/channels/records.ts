import { createHash } from 'node:crypto'
import type { Json } from '../core/vocabulary.ts'
import type { Store } from '../stores/store.ts'
import type { Records } from './channel.ts'

/** One space of the store's records, typed. */
export function recordsIn<Value>(store: Store, space: string): Records<Value> {
  const read = async (key?: string): Promise<Value[]> =>
    (await store.records(space, key)).map(({ value }) => value as Value)
  return {
    get: async (key) => (await read(key))[0],
    all: () => read(),
    put: (key, value, sessionId) => store.putRecords([{ space, key, sessionId, value: asJson(value) }]),
    delete: (key) => store.putRecords([{ space, key, value: null }]),
  }
}

/** Drops the fields that are undefined. */
export const asJson = (value: unknown): Json => JSON.parse(JSON.stringify(value))

/** A short key that is always the same for the same parts, and gives none of them away. */
export const keyOf = (...parts: (string | number)[]): string =>
  createHash('sha256').update(JSON.stringify(parts)).digest('hex').slice(0, 32)
