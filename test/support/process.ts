import type { Clock } from '../../src/runtime/clock.ts'
import type { Cluster } from '../../src/stores/cluster.ts'
import type { Store } from '../../src/stores/store.ts'

/**
 * One process's hold on the shared clock and store. While it is frozen its timers don't fire and its calls to the store
 * don't return, and once it is killed they never will. That is all the rest of the world can tell of either.
 * `carry` stands for the way to the store, and may delay or fail a call.
 */
export function simulatedProcess(clock: Clock, store: Store, carry = (call: () => unknown) => call()) {
  let state: 'running' | 'frozen' | 'killed' = 'running'
  const postponed: (() => void)[] = []
  const whenRunning = (callback: () => void) => (state === 'running' ? callback() : void postponed.push(callback))
  const running = () => new Promise<void>(whenRunning)

  function guarded(call: (...args: unknown[]) => unknown) {
    return async (...args: unknown[]) => {
      if (state !== 'running') await running()
      try {
        return await carry(() => call(...args))
      } finally {
        if (state !== 'running') await running()
      }
    }
  }

  function guardAll<Methods extends object>(methods: Methods): Methods {
    const entries = Object.entries(methods).map(([name, member]) => [
      name,
      typeof member === 'function' ? guarded(member) : member,
    ])
    return Object.fromEntries(entries)
  }

  const ownClock: Clock = {
    now: clock.now,
    elapsed: clock.elapsed,
    after(delayMs, callback, options) {
      let isCancelled = false
      const cancel = clock.after(delayMs, () => whenRunning(() => isCancelled || callback()), options)
      return () => {
        isCancelled = true
        cancel()
      }
    },
    defer: (callback) => clock.defer(() => whenRunning(callback)),
  }
  const ownStore = guardAll(store)
  const { cluster } = store
  if (cluster) {
    const subscribe: Cluster['subscribe'] = (listener) => cluster.subscribe((news) => whenRunning(() => listener(news)))
    Object.assign(ownStore, { cluster: { ...guardAll(cluster), subscribe } })
  }
  return {
    store: ownStore,
    clock: ownClock,
    state: () => state,
    kill() {
      state = 'killed'
    },
    freeze(forMs: number) {
      if (state !== 'running') return
      state = 'frozen'
      clock.after(forMs, () => {
        if (state === 'killed') return
        state = 'running'
        for (const callback of postponed.splice(0)) clock.defer(() => whenRunning(callback))
      })
    },
  }
}

export type SimulatedProcess = ReturnType<typeof simulatedProcess>
