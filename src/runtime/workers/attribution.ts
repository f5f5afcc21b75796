import { AsyncLocalStorage } from 'node:async_hooks'
import type { Clock } from '../clock.ts'

// Says which step or tool set up the callback that is running. Following that costs every promise of the process a
// little, so it is off until somebody wants to know.

/** The worker that a callback is put down to. */
export interface Originator {
  readonly sessionId: string
  /** Something that it set up, such as a timer, has thrown, and so its end may never come. */
  failOnStray(cause: string): void
}

let origins: AsyncLocalStorage<Originator | undefined> | undefined

export function beginAttributing(): void {
  origins ??= new AsyncLocalStorage()
}

export const currentWorker = (): Originator | undefined => origins?.getStore()

/** Whatever the task sets up is that worker's, or nobody's. */
export const onBehalfOf = <Value>(worker: Originator | undefined, task: () => Value): Value =>
  origins ? origins.run(worker, task) : task()

/** An agent's call can set one of the runtime's timers or commits going, and these are not the agent's. */
export const unattributed = (clock: Clock): Clock => ({
  now: () => clock.now(),
  elapsed: () => clock.elapsed(),
  after: (delayMs, callback, options) => onBehalfOf(undefined, () => clock.after(delayMs, callback, options)),
  defer: (callback) => onBehalfOf(undefined, () => clock.defer(callback)),
})
