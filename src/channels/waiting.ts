import type { Clock } from '../runtime/clock.ts'
import { ChannelError } from './channel-error.ts'

const FIRST_BACKOFF_MS = 1000
const LONGEST_BACKOFF_MS = 5 * 60_000
const SLOW_MS = 1000

/** Stops waiting for work that cannot itself be aborted. */
export function unlessAborted<Value>(work: Promise<Value>, signal?: AbortSignal): Promise<Value> {
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(signal?.reason)
    if (signal?.aborted) abort()
    signal?.addEventListener('abort', abort)
    work.then(resolve, reject).finally(() => signal?.removeEventListener('abort', abort))
  })
}

/** Runs work under a signal that aborts only some time after this one. That is real time, since a shutdown waits for it. */
export async function withGrace<Value>(
  signal: AbortSignal,
  graceMs: number,
  work: (signal: AbortSignal) => Promise<Value>,
): Promise<Value> {
  if (graceMs === 0) return work(signal)
  const late = new AbortController()
  let timer: NodeJS.Timeout | undefined
  const countDown = (): void => {
    timer = setTimeout(() => late.abort(signal.reason), graceMs)
  }
  if (signal.aborted) countDown()
  signal.addEventListener('abort', countDown)
  try {
    return await work(late.signal)
  } finally {
    signal.removeEventListener('abort', countDown)
    clearTimeout(timer)
  }
}

/** Resolves to true once the work has lasted a second, or to false if it ends sooner, even by failing. */
export function isSlow(clock: Clock, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = clock.after(SLOW_MS, () => resolve(true), { background: true })
    const end = (): void => {
      cancel()
      resolve(false)
    }
    work.then(end, end)
  })
}

/** If the work is slow, runs `meanwhile` beside it, whose failure is ignored. `over` aborts when the work ends. */
export function ifSlow<Value>(
  clock: Clock,
  work: Promise<Value>,
  meanwhile: (over: AbortSignal) => Promise<void>,
): Promise<Value> {
  const over = new AbortController()
  const beside = isSlow(clock, work)
    .then((slow) => (slow && !over.signal.aborted ? meanwhile(over.signal) : undefined))
    .catch(() => {})
  return work.finally(() => {
    over.abort()
    return beside
  })
}

/** How long to wait after this many failures in a row, the last of them `error`. */
export function backoffMs(failures: number, error?: unknown): number {
  const askedMs = error instanceof ChannelError ? error.retryAfterMs : 0
  return Math.min(Math.max(askedMs, FIRST_BACKOFF_MS * 2 ** (failures - 1)), LONGEST_BACKOFF_MS)
}

/** Runs the tasks of each key one at a time, in the order that they came. */
export class KeyedQueue {
  readonly #tails = new Map<string, Promise<unknown>>()

  run<Value>(key: string, task: () => Promise<Value>): Promise<Value> {
    const result = (this.#tails.get(key) ?? Promise.resolve()).then(task)
    const leave = (): void => {
      if (this.#tails.get(key) === tail) this.#tails.delete(key)
    }
    const tail = result.then(leave, leave)
    this.#tails.set(key, tail)
    return result
  }
}
