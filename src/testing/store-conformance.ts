import type { Store } from '../stores/store.ts'
import { LOG_CHECKS } from './store-checks/log.ts'
import { LEASE_MS } from './store-checks/samples.ts'
import { SEARCH_CHECKS } from './store-checks/search.ts'

/** The part of a test runner that a conformance suite needs. `test` of Vitest, Jest or `node:test` fits. */
export type TestFunction = (name: string, body: () => Promise<void>) => unknown

const withIndex =
  (check: (typeof SEARCH_CHECKS)[string]) =>
  async (store: Store): Promise<void> =>
    store.searchIndex && check(store, store.searchIndex)

/** Registers the checks that every store must pass. `createStore` gives an empty one that is not yet open. */
export function describeStore(test: TestFunction, createStore: () => Store | Promise<Store>): void {
  const searchChecks = Object.entries(SEARCH_CHECKS).map(
    ([name, check]) => [`${name}, if it has a search index`, withIndex(check)] as const,
  )
  for (const [name, check] of [...Object.entries(LOG_CHECKS), ...searchChecks]) {
    test(`the store ${name}`, async () => {
      const store = await createStore()
      await store.open()
      try {
        await store.cluster?.join(LEASE_MS)
        await check(store)
      } finally {
        await store.close()
      }
    })
  }
}
