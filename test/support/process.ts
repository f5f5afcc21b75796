import type { Clock } from '../../src/runtime/clock.ts'
import type { Store } from '../../src/stores/store.ts'

const never = () => new Promise<never>(() => {})

/**
 * One process's hold on the shared clock and store. After `kill` its timers never fire and its calls to the store never
 * return, which is all that the rest of the world can tell of a `kill -9`.
 */
export function killableProcess(clock: Clock, store: Store) {
  let isAlive = true
  const whileAlive = (callback: () => void) => () => {
    if (isAlive) callback()
  }
  const ownStore = Object.fromEntries(
    Object.entries(store).map(([name, member]) => {
      if (typeof member !== 'function') return [name, member]
      const call = async (...args: unknown[]) => {
        const value = isAlive ? await member(...args) : undefined
        return isAlive ? value : never()
      }
      return [name, call]
    }),
  ) as unknown as Store
  const ownClock: Clock = {
    now: clock.now,
    after: (delayMs, callback, options) => clock.after(delayMs, whileAlive(callback), options),
    defer: (callback) => clock.defer(whileAlive(callback)),
  }
  return {
    store: ownStore,
    clock: ownClock,
    isAlive: () => isAlive,
    kill() {
      isAlive = false
    },
  }
}
