import { setImmediate as nextTurn } from 'node:timers/promises'
import { EXPECTED_DURATION, parseDuration } from '../config/duration.ts'
import type { Clock } from '../runtime/clock.ts'

export interface VirtualClock extends Clock {
  /** Moves time on by a duration (`'10s'`) or milliseconds. Each timer on the way fires, and what follows from it happens. */
  advance(by: string | number): Promise<void>
  /** Sets the clock ahead by this many milliseconds, or back, without any time passing. */
  jump(byMs: number): void
  /** Lets all happen that needs no time to pass. */
  settle(): Promise<void>
  /** For an agent or tool under test: resolves after that much virtual time, or rejects on abort. */
  sleep(duration: string | number, signal?: AbortSignal): Promise<void>
}

interface Timer {
  dueMs: number
  callback: () => void
}

function toMs(duration: string | number): number {
  const ms = typeof duration === 'number' ? duration : parseDuration(duration)
  if (ms === undefined || !(ms >= 0)) throw new TypeError(`${duration}: ${EXPECTED_DURATION}`)
  return ms
}

/** A clock that stands still until it is advanced. It waits for promises and commits, but not for real I/O. */
export function virtualClock(start: string | number = '2030-01-01T09:00:00Z'): VirtualClock {
  let nowMs = new Date(start).getTime()
  let jumpedMs = 0
  let deferred = 0
  const timers = new Set<Timer>()

  function takeDue(untilMs: number): Timer | undefined {
    let first: Timer | undefined
    for (const timer of timers) if (timer.dueMs <= untilMs && (!first || timer.dueMs < first.dueMs)) first = timer
    if (first) timers.delete(first)
    return first
  }

  async function drain(): Promise<void> {
    do await nextTurn()
    while (deferred > 0)
  }

  const clock: VirtualClock = {
    now: () => nowMs + jumpedMs,
    elapsed: () => nowMs,
    jump(byMs) {
      jumpedMs += byMs
    },
    after(delayMs, callback) {
      const timer = { dueMs: nowMs + Math.max(0, delayMs), callback }
      timers.add(timer)
      return () => void timers.delete(timer)
    },
    defer(callback) {
      deferred++
      setImmediate(() => {
        deferred--
        callback()
      })
    },
    async advance(by) {
      const untilMs = nowMs + toMs(by)
      await drain()
      for (let timer = takeDue(untilMs); timer; timer = takeDue(untilMs)) {
        nowMs = Math.max(nowMs, timer.dueMs)
        timer.callback()
        await drain()
      }
      nowMs = Math.max(nowMs, untilMs)
    },
    settle: () => clock.advance(0),
    sleep: (duration, signal) =>
      new Promise((resolve, reject) => {
        signal?.throwIfAborted()
        const abort = (): void => {
          cancel()
          reject(signal?.reason)
        }
        const cancel = clock.after(toMs(duration), () => {
          signal?.removeEventListener('abort', abort)
          resolve()
        })
        signal?.addEventListener('abort', abort, { once: true })
      }),
  }
  return clock
}
