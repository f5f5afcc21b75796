import { AsyncLocalStorage } from 'node:async_hooks'
import type { Clock } from '../clock.ts'
import type { Worker } from './worker.ts'

// Says which step or tool set up the callback that is running. Following that costs every promise of the process a
// little, so it is off until somebody wants to know.

let origins: AsyncLocalStorage<Worker | undefined> | undefined

export function beginAttributing(): void {
  origins ??= new AsyncLocalStorage()
}

export const currentWorker = (): Worker | undefined => origins?.getStore()

/** Whatever the task sets up is that worker's, or nobody's. */
export const onBehalfOf = <Value>(worker: Worker | undefined, task: () => Value): Value =>
  origins ? origins.run(worker, task) : task()

/** An agent's call can set one of the runtime's timers or commits going, and these are not the agent's. */
export const unattributed = (clock: Clock): Clock => ({
  now: () => clock.now(),
  elapsed: () => clock.elapsed(),
  after: (delayMs, callback, options) => onBehalfOf(undefined, () => clock.after(delayMs, callback, options)),
  defer: (callback) => onBehalfOf(undefined, () => clock.defer(callback)),
})
